#pragma once

#include "cugrab/operand.hpp"
#include "cugrab/stream.hpp"

namespace cugrab {

/// Enqueues a copy of the pixels, in any format, to an image of the same size and format. Pitches
/// and memory kinds may differ.
///
/// Throws `InputError`, with nothing enqueued, if the images do not match or if they overlap.
void copy(const InputImage& in, const OutputImage& out, Stream& stream);

}  // namespace cugrab
