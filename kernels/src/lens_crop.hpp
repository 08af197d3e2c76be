#pragma once

#include <cmath>

#include "cugrab/internal/preceding_crop.hpp"
#include "cugrab/lens.hpp"

namespace cugrab::detail {

/// Returns the crop before the stage that is being planned, if the calibration is for the image
/// before that crop. A calibration without a size is for the image whose middle its centre is
/// nearer.
inline PrecedingCrop* crop_to_follow(const Calibration& camera, Size input) {
  PrecedingCrop* crop = PrecedingCrop::current();
  if (crop == nullptr || crop->whole() == input) return nullptr;
  if (camera.size) return *camera.size == crop->whole() ? crop : nullptr;
  const auto distance_from_middle = [&](Size size) {
    return std::hypot(camera.cx - size.width / 2.0, camera.cy - size.height / 2.0);
  };
  return distance_from_middle(crop->whole()) < distance_from_middle(input) ? crop : nullptr;
}

}  // namespace cugrab::detail
