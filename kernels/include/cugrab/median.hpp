#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Replaces each sample by the median of the square around it, as OpenCV's `medianBlur` does.
///
/// - Input: Mono or RGB
/// - Output: the input's size and format
/// - Limits: `size` is 3 or 5.
class Median : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Median(const Device& device, const ImageSpec& in, int size);
};

inline void median(const InputImage& in, const OutputImage& out, int size,
                   OptionalStream stream = {}) {
  detail::run_once<Median>(in, out, stream, size);
}

}  // namespace cugrab
