#pragma once

#include "pixel/plane.hpp"

// The two devices' own logarithms and powers differ. These polynomials, fitted at Chebyshev's
// nodes, are good to a few parts in ten million.
namespace cugrab::detail {
// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.

/// Returns the base-2 logarithm of a positive number.
CUGRAB_HOST_DEVICE float binary_log(float x) {
  constexpr int root_half = 0x3F3504F3;
  const int whole = (same_bits<int>(x) - root_half) >> 23;
  const float t = same_bits<float>(same_bits<int>(x) - whole * (1 << 23)) - 1;
  constexpr float series[] = {-0.142759734F, 0.232652579F, -0.249271822F, 0.287288882F,
                              -0.360225182F, 0.480916708F, -0.721352931F, 1.44269499F};
  float sum = 0;
  CUGRAB_UNROLL
  for (const float term : series) sum = fmaf(sum, t, term);
  return fmaf(sum, t, static_cast<float>(whole));
}

CUGRAB_HOST_DEVICE float power_of_two(float x) {
  constexpr float rounder = 12582912;  // Adding it leaves the nearest integer in the low bits.
#ifdef __CUDA_ARCH__
  const float bounded = fminf(fmaxf(x, -125), 127);
#else
  // On x86-64, fminf and fmaxf are calls into the C library.
  const float lifted = x > -125 ? x : -125;
  const float bounded = lifted < 127 ? lifted : 127;
#endif
  const float raised = bounded + rounder;
  const float t = bounded - (raised - rounder);
  constexpr float series[] = {0.00133908634F, 0.00967603192F, 0.0555035711F,
                              0.240221075F,   0.693147188F,   1.00000008F};
  float sum = 0;
  CUGRAB_UNROLL
  for (const float term : series) sum = fmaf(sum, t, term);
  return same_bits<float>(same_bits<unsigned>(sum) + (same_bits<unsigned>(raised) << 23U));
}

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace cugrab::detail
