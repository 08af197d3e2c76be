#pragma once

#include "pixel/bilinear.hpp"

namespace cugrab::detail {

/// Computes where each pixel comes from, which is faster than reading that position from a map.
template <class Pixel, bool rational>
struct Lens : Pixel {
  using Between = Interpolation<Pixel>;
  static constexpr bool reads_corners = true;

  struct AxisModel {
    float focal;
    float reciprocal_focal;
    float centre;
  };

  AxisModel across;
  AxisModel down;
  float k[6];
  float p1;
  float p2;

  [[nodiscard]] CUGRAB_HOST_DEVICE float column(int x) const {
    return (static_cast<float>(x) - across.centre) * across.reciprocal_focal;
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE float row(int y) const {
    return (static_cast<float>(y) - down.centre) * down.reciprocal_focal;
  }

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, float x, float y) const {
    const float r2 = x * x + y * y;
    const auto series = [&](int first) {
      return fmaf(fmaf(fmaf(k[first + 2], r2, k[first + 1]), r2, k[first]), r2, 1);
    };
    // The tangential terms are p (r2 + 2 x x) + 2 p' x y, of which all but p r2 has the factor x.
    const float gain = (rational ? series(0) / series(3) : series(0)) + (2 * p2 * x + 2 * p1 * y);
    return Between::sample(in, taps(across, fmaf(x, gain, p2 * r2), in.width),
                           taps(down, fmaf(y, gain, p1 * r2), in.height));
  }

 private:
  static CUGRAB_HOST_DEVICE Taps taps(const AxisModel& axis, float position, int count) {
    constexpr int bits = 11;
    constexpr float unit = 1 << bits;
    const float fine = fmaf(position, axis.focal * unit, fmaf(axis.centre, unit, 0.5F));
    const float last = static_cast<float>(count - 1) * unit;
#ifdef __CUDA_ARCH__
    const auto at = static_cast<int>(fminf(fmaxf(fine, 0), last));
#else
    // On x86-64, fminf and fmaxf are calls into the C library.
    const float raised = fine > 0 ? fine : 0;
    const auto at = static_cast<int>(raised < last ? raised : last);
#endif
    const int whole = at >> bits;
    return {whole, smaller(whole + 1, count - 1),
            (at & ((1 << bits) - 1)) << (Between::fraction_bits - bits)};
  }
};

}  // namespace cugrab::detail
