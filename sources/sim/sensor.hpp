#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cugrab/internal/format_table.hpp"
#include "parts.hpp"

namespace cugrab::detail {

/// Writes a level from 0 to 1 as a sample, and returns the address after it.
inline std::uint8_t* put_sample(float level, int depth, std::uint8_t* out) {
  const auto maximum = static_cast<float>((1 << depth) - 1);
  const auto sample = static_cast<unsigned>(std::lrint(std::clamp(level, 0.0F, 1.0F) * maximum));
  *out++ = static_cast<std::uint8_t>(sample);
  if (depth > 8) *out++ = static_cast<std::uint8_t>(sample >> 8U);
  return out;
}

/// Writes the samples that the sensor's pixel (x, y) gives for a colour, and returns the address
/// after them.
inline std::uint8_t* sense(const SceneColour& colour, const FormatTraits& format, int x, int y,
                           std::uint8_t* out) {
  const auto put = [&](float level) { out = put_sample(level, format.depth, out); };
  if (format.family == Family::rgb) {
    for (const float level : {colour.red, colour.green, colour.blue}) put(level);
  } else if (format.family == Family::bayer) {
    switch (format.colour_at(x, y)) {
      case 'R': put(colour.red); break;
      case 'G': put(colour.green); break;
      default: put(colour.blue);
    }
  } else {
    put(0.299F * colour.red + 0.587F * colour.green + 0.114F * colour.blue);
  }
  return out;
}

}  // namespace cugrab::detail
