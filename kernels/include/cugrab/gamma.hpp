#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class GammaCurve {
  srgb,  ///< This encodes linear light with the curve of IEC 61966-2-1.
};

/// Applies gamma correction. Each sample, as a fraction of the maximum, is raised to the power 1 /
/// `value`, so 2.2 brightens linear light for a screen.
///
/// - Input: Mono or RGB
/// - Output: the input's size and format
/// - Limits: `value` is from 0.01 to 100.
class Gamma : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Gamma(const Device& device, const ImageSpec& in, double value);
  Gamma(const Device& device, const ImageSpec& in, GammaCurve curve);
};

inline void gamma(const InputImage& in, const OutputImage& out, double value,
                  OptionalStream stream = {}) {
  detail::run_once<Gamma>(in, out, stream, value);
}

inline void gamma(const InputImage& in, const OutputImage& out, GammaCurve curve,
                  OptionalStream stream = {}) {
  detail::run_once<Gamma>(in, out, stream, curve);
}

}  // namespace cugrab
