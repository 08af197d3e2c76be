#pragma once

#include "pixel/plane.hpp"

namespace cugrab::detail {

constexpr float half_turn = 3.14159265F;

/// Returns the angle of a vector in radians, above -pi and at most pi, or 0 for the zero vector.
/// The two devices' own arc tangents differ. This series is good to a few parts in ten million.
CUGRAB_HOST_DEVICE float angle_of(float x, float y) {
  const float across = fabsf(x);
  const float down = fabsf(y);
  const bool is_steep = down > across;
  const float low = is_steep ? across : down;
  const float high = is_steep ? down : across;
  // Measuring from the nearest axis or diagonal keeps the tangent below 0.42.
  const bool is_diagonal = low > 0.41421356F * high;
  const float divisor = is_diagonal ? low + high : high;
  const float tangent = (is_diagonal ? low - high : low) / (divisor > 0 ? divisor : 1);
  const float square = -tangent * tangent;
  float sum = 1.0F / 15;
  CUGRAB_UNROLL
  for (int power = 13; power > 0; power -= 2) {
    sum = fmaf(sum, square, 1 / static_cast<float>(power));
  }
  float angle = fmaf(sum, tangent, is_diagonal ? half_turn / 4 : 0);
  angle = is_steep ? half_turn / 2 - angle : angle;
  angle = x < 0 ? half_turn - angle : angle;
  return y < 0 ? -angle : angle;
}

}  // namespace cugrab::detail
