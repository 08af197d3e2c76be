#pragma once

#include "pixel/sampler.hpp"

namespace cugrab::detail {

/// Bilinear interpolation in fixed point, with borders that replicate.
template <class Pixel>
struct Interpolation {
  using Sample = typename Pixel::Sample;
  using Sum = std::conditional_t<sizeof(Sample) == 1, std::int32_t, std::int64_t>;
  static constexpr int fraction_bits = sizeof(Sample) == 1 ? 11 : 20;

  static CUGRAB_HOST_DEVICE Taps taps(int whole, int fraction, int count) {
    return {clamp(whole, 0, count - 1), clamp(whole + 1, 0, count - 1), fraction};
  }

  template <class In>
  static CUGRAB_HOST_DEVICE auto sample(const In& in, const Taps& x, const Taps& y) {
    const auto between = [](Sum a, Sum b, int weight) {
      return (a << fraction_bits) + (b - a) * weight;
    };
    const auto corners = in.corners(x, y);
    typename Pixel::Samples samples;
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      const auto across = [&](int row) {
        return between(corners.at[row][0].of[c], corners.at[row][1].of[c], x.weight);
      };
      const Sum sum = between(across(0), across(1), y.weight);
      samples.of[c] =
          static_cast<int>((sum + (Sum{1} << (2 * fraction_bits - 1))) >> 2 * fraction_bits);
    }
    return samples;
  }
};

}  // namespace cugrab::detail
