#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Raises each sample, as a fraction of the maximum, to the power 1 / `value`, so 2.2 brightens
/// linear light for a screen. `value` is from 0.01 to 100. Mono or RGB to the same.
class Gamma : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Gamma(const Device& device, const ImageSpec& in, double value);
};

inline void gamma(const InputImage& in, const OutputImage& out, double value,
                  OptionalStream stream = {}) {
  detail::run_once<Gamma>(in, out, stream, value);
}

}  // namespace cugrab
