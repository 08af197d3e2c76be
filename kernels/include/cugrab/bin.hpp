#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Bins an image: each result is the mean of a block of `size` x `size` pixels. A Bayer image is
/// binned colour by colour, and keeps its pattern.
///
/// - Input: Mono, Bayer or RGB
/// - Output: the input's format. Rows and columns that do not fill a block are left out.
/// - Limits: `size` is from 1 to 32. The image holds at least one block, of each colour.
class Bin : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  Bin(const Device& device, const ImageSpec& in, int size);
};

inline void bin(const InputImage& in, const OutputImage& out, int size,
                OptionalStream stream = {}) {
  detail::run_once<Bin>(in, out, stream, size);
}

}  // namespace cugrab
