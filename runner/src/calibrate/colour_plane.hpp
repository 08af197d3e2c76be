#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

/// Holds the mean samples of one channel, or of one of a Bayer pattern's four places, as shares of
/// full scale. Its sample (x, y) belongs to the pixel (left + step * x, top + step * y).
struct ColourPlane {
  int left = 0;
  int top = 0;
  int step = 1;
  Size size;
  std::vector<float> levels{};
  double mean = 0;
  /// If it is not empty, it counts how often each sample differed from the frame before.
  std::vector<std::uint16_t> changes{};

  [[nodiscard]] std::size_t place(int x, int y) const {
    return static_cast<std::size_t>(y) * size.width + x;
  }
};

/// Returns the value that this share of the values lies below. It reorders the values.
inline float quantile(std::vector<float>& values, double share) {
  const auto chosen =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

/// Divides an area evenly into blocks of at least `side` samples each way, as far as it has them.
class BlockGrid {
 public:
  BlockGrid(Size area, int side)
      : area_(area), count_{std::max(1, area.width / side), std::max(1, area.height / side)} {}

  [[nodiscard]] Size count() const noexcept { return count_; }

  /// Returns the number of the block that holds a sample, in reading order.
  [[nodiscard]] std::size_t block_at(int x, int y) const {
    const auto along = [](std::size_t at, std::size_t blocks, std::size_t samples) {
      return at * blocks / samples;
    };
    return along(y, count_.height, area_.height) * count_.width +
           along(x, count_.width, area_.width);
  }

  /// Returns a quantile of each block of `values`, which cover the area in reading order.
  [[nodiscard]] std::vector<float> quantiles(const std::vector<float>& values, double share) const {
    std::vector<std::vector<float>> blocks(static_cast<std::size_t>(count_.width) * count_.height);
    auto value = values.begin();
    for (int y = 0; y < area_.height; ++y) {
      for (int x = 0; x < area_.width; ++x) blocks[block_at(x, y)].push_back(*value++);
    }
    std::vector<float> results;
    results.reserve(blocks.size());
    for (std::vector<float>& block : blocks) results.push_back(quantile(block, share));
    return results;
  }

 private:
  Size area_;
  Size count_;
};

}  // namespace cugrab::detail
