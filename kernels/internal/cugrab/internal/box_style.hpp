#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

using BoxColour = std::array<std::uint8_t, 3>;

[[nodiscard]] inline BoxColour class_colour(int class_id) {
  constexpr std::array<BoxColour, 6> colours{
      {{0, 255, 0}, {255, 64, 64}, {0, 160, 255}, {255, 224, 0}, {255, 0, 255}, {0, 255, 255}}};
  return colours[static_cast<unsigned>(class_id) % colours.size()];
}

[[nodiscard]] inline int outline_thickness(const ImageView& picture) {
  return std::max(2, std::max(picture.width(), picture.height()) / 400);
}

}  // namespace cugrab::detail
