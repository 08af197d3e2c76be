#include "packing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {
namespace {

/// Sets sample `index` of bytes that began as zeros.
void pack_sample(std::uint8_t* bytes, std::size_t index, unsigned sample,
                 const FormatTraits& format) {
  const auto add = [&](std::size_t at, unsigned bits) {
    bytes[at] |= static_cast<std::uint8_t>(bits);
  };
  const auto depth = static_cast<unsigned>(format.depth);
  if (format.packing == Packing::stream) {
    const std::size_t bit = index * depth;
    add(bit / 8, sample << bit % 8);
    add(bit / 8 + 1, sample >> (8 - bit % 8));
  } else if (format.packing == Packing::pairs) {
    add(index / 2 * 3 + index % 2 * 2, sample >> (depth - 8));
    add(index / 2 * 3 + 1, sample % (1U << (depth - 8)) << index % 2 * 4);
  } else if (format.packing == Packing::mipi) {
    const std::size_t group = 8 / (depth - 8);
    const std::size_t first = index / group * (group + 1);
    add(first + index % group, sample >> (depth - 8));
    add(first + group, sample % (1U << (depth - 8)) << index % group * (depth - 8));
  } else {
    add(2 * index, sample >> 8U);
    add(2 * index + 1, sample);
  }
}

void pack_samples(const ImageView& plain, const ImageView& frame) {
  const FormatTraits format = traits(frame.format());
  const ByteRows rows(frame);
  for (std::size_t y = 0; y < rows.count; ++y) std::memset(rows.row(y), 0, rows.bytes);
  const std::size_t count = plain.row_bytes() / 2;
  for (int y = 0; y < frame.height(); ++y) {
    const std::size_t before = frame.rows_share_bytes() ? y * count : 0;
    const auto* samples = plain.row<std::uint16_t>(y);
    for (std::size_t i = 0; i < count; ++i)
      pack_sample(frame.row(y), before + i, samples[i], format);
  }
}

/// Returns the component that a letter of a format's order names. A pair of pixels has the U and V
/// of its first pixel.
std::uint8_t component(char letter, const std::uint8_t* row, int x) {
  const std::uint8_t* rgb = row + 3 * (letter == 'U' || letter == 'V' ? x - x % 2 : x);
  const auto mix = [&](float red, float green, float blue, float offset) {
    const float level = red * rgb[0] + green * rgb[1] + blue * rgb[2] + offset;
    return static_cast<std::uint8_t>(std::min(std::lrint(level), 255L));
  };
  switch (letter) {
    case 'R': return rgb[0];
    case 'G': return rgb[1];
    case 'B': return rgb[2];
    case 'Y': return mix(0.299F, 0.587F, 0.114F, 0);
    case 'U': return mix(-0.168736F, -0.331264F, 0.5F, 128);
    case 'V': return mix(0.5F, -0.418688F, -0.081312F, 128);
    default: return 255;
  }
}

}  // namespace

void pack(const ImageView& plain, const ImageView& frame) {
  const FormatTraits format = traits(frame.format());
  if (format.packing != Packing::none) return pack_samples(plain, frame);
  const int count = channels(frame.format());
  for (int y = 0; y < frame.height(); ++y) {
    for (int i = 0; i < frame.width() * count; ++i) {
      frame.row(y)[i] = component(format.order[i % format.order.size()], plain.row(y), i / count);
    }
  }
}

}  // namespace cugrab::detail
