#pragma once

#include <vector>

#include "colour_plane.hpp"
#include "cugrab/calibrate.hpp"

namespace cugrab::detail {

/// Marks the pixels that stand out in any of the planes in `map.image`, which starts as black
/// Mono8, and counts them in `map`. The planes have `changes` over the map's frames.
void find_defects(const std::vector<ColourPlane>& planes, CalibrationImage& map);

}  // namespace cugrab::detail
