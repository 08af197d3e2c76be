#pragma once

#include "pixel/window.hpp"

namespace cugrab::detail {

/// Three vertically adjacent samples.
struct Column {
  int above;
  int here;
  int below;
};

/// Computes |gx| + |gy|.
struct L1Norm {
  template <class Gradient>
  static CUGRAB_HOST_DEVICE Gradient of(Gradient x, Gradient y, Gradient maximum) {
    const auto sum = static_cast<Gradient>(x + y);
    return sum < maximum ? sum : maximum;
  }
};

CUGRAB_HOST_DEVICE float rough_root(float square) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
  return square;
#else
  return sqrtf(square);
#endif
}

/// Computes the Euclidean length, rounded to nearest. A float only estimates the root and integers
/// correct it, so the result does not depend on how a compiler or a GPU rounds.
struct L2Norm {
  template <class Gradient>
  static CUGRAB_HOST_DEVICE Gradient of(Gradient x, Gradient y, Gradient maximum) {
    const auto a = static_cast<std::uint32_t>(x < maximum ? x : maximum);
    const auto b = static_cast<std::uint32_t>(y < maximum ? y : maximum);
    const auto fa = static_cast<float>(a);
    const auto fb = static_cast<float>(b);
    auto root = static_cast<std::uint32_t>(static_cast<int>(rough_root(fa * fa + fb * fb)));
    // The squares may wrap at 16 bits a sample, but their difference is small and so stays right.
    const auto excess = static_cast<std::int32_t>(a * a + b * b - root * root);
    root += excess > static_cast<std::int32_t>(root) ? 1 : 0;
    return static_cast<std::int32_t>(root) < maximum ? static_cast<Gradient>(root) : maximum;
  }
};

/// Returns the Sobel magnitude of the pixel in the middle of three columns.
template <class Sample, class Norm>
CUGRAB_HOST_DEVICE Sample sobel_pixel(Column left, Column middle, Column right, int maximum) {
#ifdef __CUDA_ARCH__
  using Gradient = int;
  if constexpr (std::is_same_v<Norm, L1Norm>) {
    // Read as floats, the samples are subnormal and add exactly. A GPU has more units for floats
    // than for integers, and takes their absolute values for free.
    const auto real = [](int sample) { return __int_as_float(sample); };
    const auto smoothed = [&](Column c) {
      return fmaf(real(c.here), 2, real(c.above) + real(c.below));
    };
    const auto rise = [&](Column c) { return real(c.below) - real(c.above); };
    const float sum = fabsf(smoothed(right) - smoothed(left)) +
                      fabsf(fmaf(rise(middle), 2, rise(left) + rise(right)));
    return static_cast<Sample>(smaller(__float_as_int(sum), maximum));
  }
#else
  // The narrowest type that holds a gradient doubles the CPU's pixels per vector.
  using Gradient = std::conditional_t<sizeof(Sample) == 1, std::int16_t, std::int32_t>;
#endif
  const auto gx = static_cast<Gradient>((right.above + 2 * right.here + right.below) -
                                        (left.above + 2 * left.here + left.below));
  const auto gy = static_cast<Gradient>(
      (left.below - left.above) + 2 * (middle.below - middle.above) + (right.below - right.above));
  return static_cast<Sample>(Norm::of(static_cast<Gradient>(gx < 0 ? -gx : gx),
                                      static_cast<Gradient>(gy < 0 ? -gy : gy),
                                      static_cast<Gradient>(maximum)));
}

template <class Sample, class Norm>
struct SobelFilter {
  static constexpr int channels = 1;
  static constexpr int radius = 1;
  static constexpr Border border = Border::replicate;

  template <class At>
  static CUGRAB_HOST_DEVICE void pixel(At at, bool /*odd_x*/, bool /*odd_y*/, OneLane lane,
                                       std::uint32_t* samples) {
    const auto column = [&](int dx) {
      return Column{static_cast<int>(at(dx, -1)), static_cast<int>(at(dx, 0)),
                    static_cast<int>(at(dx, 1))};
    };
    samples[0] = sobel_pixel<Sample, Norm>(column(-1), column(0), column(1), lane.maximum);
  }
};

}  // namespace cugrab::detail
