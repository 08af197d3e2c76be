#pragma once

#include <string>
#include <vector>

#include "colour_plane.hpp"
#include "cugrab/calibrate.hpp"

namespace cugrab::detail {

/// Returns a warning for each way in which the frames do not show what this calibration needs.
[[nodiscard]] std::vector<std::string> scene_warnings(CalibrationKind kind,
                                                      const std::vector<ColourPlane>& planes,
                                                      double saturated_share);

}  // namespace cugrab::detail
