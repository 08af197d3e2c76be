#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class Axis {
  x,  ///< Left becomes right.
  y,  ///< Top becomes bottom.
};

/// Mono, Bayer or RGB to the same. A Bayer result carries its new phase.
class Flip : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  Flip(const Device& device, const ImageSpec& in, Axis axis);
};

inline void flip(const InputImage& in, const OutputImage& out, Axis axis,
                 OptionalStream stream = {}) {
  detail::run_once<Flip>(in, out, stream, axis);
}

}  // namespace cugrab
