#include "mask_logits.hpp"

#include <algorithm>
#include <cmath>

namespace cugrab::detail {

MaskLogits::MaskLogits(const ArrayView& prototypes, const std::vector<float>& weights, Size input,
                       const Box& box)
    : box_(box),
      cells_per_x_(static_cast<double>(prototypes.spec.shape[3]) / input.width),
      cells_per_y_(static_cast<double>(prototypes.spec.shape[2]) / input.height) {
  const bool has_area = box.x1 < box.x2 && box.y1 < box.y2;
  if (!has_area) return;
  const auto cell = [](double place) { return static_cast<int>(std::floor(place - 0.5)); };
  // A spare cell on each side absorbs rounding errors.
  cells_.x = cell(box.x1 * cells_per_x_) - 1;
  cells_.y = cell(box.y1 * cells_per_y_) - 1;
  cells_.width = cell(box.x2 * cells_per_x_) + 3 - cells_.x;
  cells_.height = cell(box.y2 * cells_per_y_) + 3 - cells_.y;
  sums_.resize(static_cast<std::size_t>(cells_.width) * cells_.height);

  const auto rows = static_cast<int>(prototypes.spec.shape[2]);
  const auto columns = static_cast<int>(prototypes.spec.shape[3]);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    float* sum = sums_.data();
    for (int y = cells_.y; y < cells_.y + cells_.height; ++y) {
      const std::size_t row = (k * rows + std::clamp(y, 0, rows - 1)) * columns;
      for (int x = cells_.x; x < cells_.x + cells_.width; ++x) {
        *sum++ += weights[k] * static_cast<float>(prototypes[row + std::clamp(x, 0, columns - 1)]);
      }
    }
  }
}

inline bool MaskLogits::covers(double x, double y) const {
  const bool is_in_box = x >= box_.x1 && x < box_.x2 && y >= box_.y1 && y < box_.y2;
  if (!is_in_box) return false;
  const double across = x * cells_per_x_ - 0.5 - cells_.x;
  const double down = y * cells_per_y_ - 0.5 - cells_.y;
  const auto column = static_cast<std::ptrdiff_t>(across);
  const auto row = static_cast<std::ptrdiff_t>(down);
  const auto along = [&](const float* pair) {
    return pair[0] + (across - static_cast<double>(column)) * (pair[1] - pair[0]);
  };
  const float* first = sums_.data() + row * cells_.width + column;
  const double upper = along(first);
  return upper + (down - static_cast<double>(row)) * (along(first + cells_.width) - upper) > 0;
}

Mask MaskLogits::thresholded(const Rect& region, const PointMapping& to_input) const {
  Mask mask{region};
  bool is_object = false;
  std::uint32_t length = 0;
  for (int y = region.y; y < region.y + region.height; ++y) {
    for (int x = region.x; x < region.x + region.width; ++x, ++length) {
      const auto [input_x, input_y] = to_input(x + 0.5, y + 0.5);
      if (covers(input_x, input_y) == is_object) continue;
      mask.runs.push_back(length);
      length = 0;
      is_object = !is_object;
    }
  }
  mask.runs.push_back(length);
  return mask;
}

}  // namespace cugrab::detail
