#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// The Stokes parameters are S0 = (I0 + I45 + I90 + I135) / 2, S1 = I0 - I90 and S2 = I45 - I135.
enum class PolarOutput {
  /// The degree of linear polarisation is sqrt(S1^2 + S2^2) / S0, or 0 for black, as Mono32f.
  dolp,
  /// The angle of linear polarisation is atan2(S2, S1) / 2, in radians, as Mono32f.
  aolp,
  intensity,  ///< This is the mean of the four samples.
  /// The four angles' pictures lie in the quarters of one image: 0 and 45 degrees above, and 90 and
  /// 135 degrees below.
  angles,
};

/// Reads a polarised sensor, whose 2x2 blocks have the angles 90 and 45 degrees in their first row,
/// and 135 and 0 in their second.
///
/// - Input: Mono
/// - Output: one pixel for each block, so half the input's width and height. `angles` gives four
///   such pictures. An odd last row or column is left out.
/// - Limits: The image has at least 2x2 pixels, and starts on a block.
class Polar : public Operation {
 public:
  static constexpr Takes takes = Takes::unpacked;

  Polar(const Device& device, const ImageSpec& in, PolarOutput output);
};

inline void polar(const InputImage& in, const OutputImage& out, PolarOutput output,
                  OptionalStream stream = {}) {
  detail::run_once<Polar>(in, out, stream, output);
}

}  // namespace cugrab
