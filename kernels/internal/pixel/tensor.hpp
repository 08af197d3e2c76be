#pragma once

#include "pixel/pixel_map.hpp"

namespace cugrab::detail {

/// Returns the bits of the nearest half float, with ties to even.
CUGRAB_HOST_DEVICE std::uint16_t half_bits(float value) {
#ifdef __CUDA_ARCH__
  std::uint16_t bits = 0;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  // This has no branch and no call, so that the compiler can vectorize it.
  constexpr int least_normal = (127 - 14) << 23;
  constexpr int too_large = (127 + 16) << 23;
  const auto bits = same_bits<unsigned>(value);
  const int size = smaller(static_cast<int>(bits & 0x7FFFFFFFU), too_large);
  const int exponent = larger(size & 0x7F800000, least_normal);
  // Adding 8192 times the value's power of two leaves only 10 bits of the value's fraction.
  const int addend = exponent + (13 << 23);
  const int steps = same_bits<int>(same_bits<float>(size) + same_bits<float>(addend)) - addend;
  // A carry out of the fraction lands in the exponent, where it belongs.
  const auto half = static_cast<unsigned>(((exponent - least_normal) >> 13) + steps);
  return static_cast<std::uint16_t>((bits >> 16U & 0x8000U) | half);
#endif
}

/// `Number` is float, or std::uint16_t for a half float's bits.
template <class Pixel, class Number, bool planar>
struct Normalize : PixelMap<Pixel::bits, 8 * (planar ? 1 : Pixel::channels) * sizeof(Number)> {
  static constexpr int channels = Pixel::channels;
  static constexpr int planes = planar ? channels : 1;

  float factors[3];
  float offsets[3];
  bool reversed;

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    const auto at = [&](int c) {
      return in.template get<typename Pixel::Sample>(from * channels + c);
    };
    CUGRAB_UNROLL
    for (int c = 0; c < channels; ++c) {
      const float value =
          static_cast<float>(reversed ? at(channels - 1 - c) : at(c)) * factors[c] + offsets[c];
      Number number{};
      if constexpr (std::is_same_v<Number, float>) {
        number = value;
      } else {
        number = half_bits(value);
      }
      if constexpr (planes > 1) {
        out[c].put(to, number);
      } else {
        out.put(to * channels + c, number);
      }
    }
  }
};

}  // namespace cugrab::detail
