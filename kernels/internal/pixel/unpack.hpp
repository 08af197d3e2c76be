#pragma once

#include "pixel/pixel_map.hpp"

namespace cugrab::detail {

/// Unpacks one stream of bits if `is_stream` is set, and otherwise pairs of pixels in three bytes.
template <int depth, bool is_stream>
struct Unpacker : PixelMap<is_stream ? depth : 12, 16> {
  static constexpr int group = is_stream && depth == 10 ? 4 : 2;

  template <class In, class Index>
  static CUGRAB_HOST_DEVICE std::uint16_t sample(const In& in, Index i) {
    const auto byte = [&](Index at) -> unsigned { return in.template get<std::uint8_t>(at); };
    if constexpr (is_stream) {
      const Index bit = i * depth;
      const unsigned both = byte(bit / 8) | byte(bit / 8 + 1) << 8U;
      return static_cast<std::uint16_t>(both >> bit % 8 & ((1U << depth) - 1));
    } else {
      constexpr unsigned low_bits = depth - 8;
      const unsigned low = byte(i / 2 * 3 + 1) >> i % 2 * 4 & ((1U << low_bits) - 1);
      return static_cast<std::uint16_t>(byte(i / 2 * 3 + i % 2 * 2) << low_bits | low);
    }
  }

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    out.put(to, sample(in, from));
  }
};

/// Unpacks MIPI CSI-2's groups, in which a byte with the pixels' low bits follows their high bytes.
template <int depth>
struct MipiUnpacker : PixelMap<depth, 16> {
  static constexpr int low_bits = depth - 8;
  static constexpr int group = 8 / low_bits;

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    const int first = from / group * (group + 1);
    const unsigned high = in.template get<std::uint8_t>(first + from % group);
    const unsigned lows = in.template get<std::uint8_t>(first + group);
    const unsigned low = lows >> from % group * low_bits & ((1U << low_bits) - 1);
    out.put(to, static_cast<std::uint16_t>(high << low_bits | low));
  }
};

struct SwapBytes {
  CUGRAB_HOST_DEVICE unsigned operator()(unsigned word) const { return word << 8U | word >> 8U; }
};

}  // namespace cugrab::detail
