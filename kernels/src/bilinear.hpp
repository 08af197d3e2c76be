#pragma once

#include <type_traits>

#include "plane.hpp"

namespace cugrab::detail {

/// Bilinear interpolation in fixed point, with borders that replicate.
template <class Pixel>
struct Interpolation {
  using Sample = typename Pixel::Sample;
  using Sum = std::conditional_t<sizeof(Sample) == 1, std::int32_t, std::int64_t>;
  static constexpr int fraction_bits = sizeof(Sample) == 1 ? 11 : 20;

  /// Two neighbours along one axis, and the second one's weight.
  struct Taps {
    int first;
    int second;
    int weight;
  };

  static CUGRAB_HOST_DEVICE Taps taps(int whole, int fraction, int count) {
    return {clamp(whole, 0, count - 1), clamp(whole + 1, 0, count - 1), fraction};
  }

  static CUGRAB_HOST_DEVICE void sample(const Plane& in, const Taps& x, const Taps& y,
                                        int* samples) {
    const auto between = [](Sum a, Sum b, int weight) {
      return (a << fraction_bits) + (b - a) * weight;
    };
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      const auto across = [&](const std::uint8_t* row) {
        return between(load_sample<Sample>(row, x.first * Pixel::channels + c),
                       load_sample<Sample>(row, x.second * Pixel::channels + c), x.weight);
      };
      const Sum sum = between(across(in.row(y.first)), across(in.row(y.second)), y.weight);
      samples[c] =
          static_cast<int>((sum + (Sum{1} << (2 * fraction_bits - 1))) >> 2 * fraction_bits);
    }
  }
};

}  // namespace cugrab::detail
