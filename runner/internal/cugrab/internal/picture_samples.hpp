#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cugrab/image.hpp"

// These functions read a picture's own samples on the CPU, before any conversion for display. The
// picture is unpacked Mono, Bayer, RGB or float, and each region lies inside the picture.
namespace cugrab::detail {

struct ColourLevels {
  /// The bins divide the format's range equally. Samples in the last bin count as clipped, because
  /// many sensors saturate a little below the format's highest value.
  std::array<std::uint32_t, 256> histogram{};
  std::uint64_t count = 0;
  double minimum = 0;
  double maximum = 0;
  double mean = 0;
};

struct RegionLevels {
  Rect region;
  double full_scale = 0;
  std::vector<ColourLevels> colours;  ///< There is one for gray, or one each for red, green, blue.
  /// This is the root mean square of the differences between neighbouring blocks of 2x2 pixels, as
  /// a percentage of the blocks' mean. Exposure and gain cancel out, and so does a Bayer pattern.
  double focus = 0;
};

[[nodiscard]] RegionLevels measure_levels(const ImageView& picture, const Rect& region);

/// Returns the samples row by row, with each pixel's colours side by side.
[[nodiscard]] std::vector<double> read_samples(const ImageView& picture, const Rect& region);

/// Returns a Mono8 image of the region, reduced to `size`. A pixel is 255 if any sample that it
/// covers is clipped, and is 0 otherwise.
[[nodiscard]] Image clipping_mask(const ImageView& picture, const Rect& region, Size size);

}  // namespace cugrab::detail
