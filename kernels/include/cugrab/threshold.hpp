#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// The maximum above `value`, and 0 elsewhere. Mono to the same.
class Threshold : public Operation {
 public:
  static constexpr Takes takes = Takes::gray;

  Threshold(const Device& device, const ImageSpec& in, int value);
};

inline void threshold(const InputImage& in, const OutputImage& out, int value,
                      OptionalStream stream = {}) {
  detail::run_once<Threshold>(in, out, stream, value);
}

}  // namespace cugrab
