#pragma once

#include <string_view>

#include "cugrab/pixel_format.hpp"

namespace cugrab::detail {

enum class Family { unknown, mono, bayer, rgb };

struct FormatTraits {
  PixelFormat format{};
  std::string_view name;
  Family family = Family::unknown;
  int depth = 0;
  std::string_view mosaic;  ///< For Bayer, the colours of the first two pixels of rows 0 and 1.
};

/// All zero for a format without a name.
[[nodiscard]] const FormatTraits& traits(PixelFormat format);

/// The mono or RGB format with the fewest bits that hold `depth`, which is at most 16.
[[nodiscard]] PixelFormat format_holding(Family family, int depth);

[[nodiscard]] inline int max_sample(PixelFormat format) { return (1 << bit_depth(format)) - 1; }

[[nodiscard]] inline int sample_bytes(PixelFormat format) { return bit_depth(format) > 8 ? 2 : 1; }

}  // namespace cugrab::detail
