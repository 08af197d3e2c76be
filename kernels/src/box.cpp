#include "cugrab/box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cugrab/blobs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/box_style.hpp"

namespace cugrab {
namespace {

float area(const Box& box) {
  return std::max(box.x2 - box.x1, 0.0F) * std::max(box.y2 - box.y1, 0.0F);
}

bool is_empty(const Box& box) { return !std::isfinite(area(box)) || area(box) == 0; }

}  // namespace

float overlap(const Box& a, const Box& b) noexcept {
  const float shared = area(
      {std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2), std::min(a.y2, b.y2)});
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

void draw_boxes(const ImageView& picture, const std::vector<Box>& boxes) {
  if (picture.format() != PixelFormat::rgb8 || picture.memory() == Memory::device) {
    throw InputError(fmt::format("boxes are drawn on RGB8 from host(), not on {} in {} memory.",
                                 to_string(picture.format()), to_string(picture.memory())));
  }
  const int thickness = detail::outline_thickness(picture);
  const auto within = [](float place, int size) {
    return static_cast<int>(std::lround(std::clamp(place, 0.0F, static_cast<float>(size))));
  };
  for (const Box& box : boxes) {
    if (is_empty(box)) continue;
    const detail::BoxColour colour = detail::class_colour(box.class_id);
    const int left = within(box.x1, picture.width());
    const int right = within(box.x2, picture.width());
    const int top = within(box.y1, picture.height());
    const int bottom = within(box.y2, picture.height());
    for (int y = top; y < bottom; ++y) {
      const auto paint = [&](int from, int to) {
        for (int x = from; x < to; ++x) std::memcpy(picture.row(y) + 3 * x, colour.data(), 3);
      };
      const bool is_edge = y < top + thickness || y >= bottom - thickness;
      paint(left, is_edge ? right : std::min(left + thickness, right));
      paint(std::max(right - thickness, left), right);
    }
  }
}

void draw_blobs(const ImageView& picture, const std::vector<Blob>& blobs) {
  const auto margin = static_cast<float>(detail::outline_thickness(picture));
  std::vector<Box> boxes(blobs.size());
  std::transform(blobs.begin(), blobs.end(), boxes.begin(), [&](const Blob& blob) {
    return Box{blob.x1 - margin, blob.y1 - margin, blob.x2 + margin, blob.y2 + margin};
  });
  draw_boxes(picture, boxes);
}

}  // namespace cugrab
