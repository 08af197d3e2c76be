#pragma once

#include "cugrab/operand.hpp"
#include "cugrab/stream.hpp"

namespace cugrab {

enum class Norm {
  l1,  ///< |gx| + |gy|
  l2,  ///< The Euclidean length, rounded to nearest.
};

struct SobelOptions {
  Norm norm = Norm::l1;
};

/// Enqueues the magnitude of the 3x3 Sobel gradient, with replicated borders.
///
/// | Input                   | Output                                            |
/// |-------------------------|---------------------------------------------------|
/// | Mono8, 10, 12, 14 or 16 | The same size and format, saturated at that depth |
///
/// Throws `InputError`, with nothing enqueued, if the images do not match or if they overlap.
void sobel(const InputImage& in, const OutputImage& out, const SobelOptions& options,
           Stream& stream);

inline void sobel(const InputImage& in, const OutputImage& out, Stream& stream) {
  sobel(in, out, SobelOptions{}, stream);
}

}  // namespace cugrab
