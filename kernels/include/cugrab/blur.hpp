#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class BlurKind { gaussian, box };

struct BlurOptions {
  int size = 5;  ///< Odd, from 1 to 31.
  BlurKind kind = BlurKind::gaussian;
  double sigma = 0;  ///< In pixels. At 0 it follows from the size.
};

/// With OpenCV's coefficients. Mono or RGB to the same.
class Blur : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Blur(const Device& device, const ImageSpec& in, const BlurOptions& options);
};

inline void blur(const InputImage& in, const OutputImage& out, const BlurOptions& options,
                 OptionalStream stream = {}) {
  detail::run_once<Blur>(in, out, stream, options);
}

}  // namespace cugrab
