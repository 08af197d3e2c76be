#pragma once

#include "cugrab/internal/format_table.hpp"
#include "cugrab/operation.hpp"

namespace cugrab::detail {

/// Returns what a pipeline converts an unpacked image to before `stats` measures it. Bayer is
/// measured as it is, and YUV by its luma alone.
[[nodiscard]] inline Takes stats_input(PixelFormat format) {
  const Family family = traits(format).family;
  if (family == Family::bayer) return Takes::anything;
  return family == Family::yuv ? Takes::gray : Takes::picture;
}

/// Tells whether a pipeline's `stats` gives each colour's mean for an unpacked image.
[[nodiscard]] inline bool has_colour_means(PixelFormat format) {
  const bool has_colours = traits(format).family == Family::bayer || channels(format) > 1;
  return has_colours && stats_input(format) != Takes::gray;
}

}  // namespace cugrab::detail
