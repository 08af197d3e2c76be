#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// The luma 0.299 R + 0.587 G + 0.114 B, with 15-bit weights. RGB, BGR8, RGBa8, BGRa8 or YUV422 to
/// Mono of the same depth. Mono is copied.
class Gray : public Operation {
 public:
  static constexpr Takes takes = Takes::gray;

  Gray(const Device& device, const ImageSpec& in);
};

inline void gray(const InputImage& in, const OutputImage& out, OptionalStream stream = {}) {
  detail::run_once<Gray>(in, out, stream);
}

}  // namespace cugrab
