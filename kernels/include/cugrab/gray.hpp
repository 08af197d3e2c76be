#pragma once

#include "cugrab/operand.hpp"
#include "cugrab/stream.hpp"

namespace cugrab {

/// Enqueues the luma 0.299 R + 0.587 G + 0.114 B, with 15-bit weights, rounded to nearest.
///
/// | Input                  | Output                                 |
/// |------------------------|----------------------------------------|
/// | RGB8, 10, 12, 14 or 16 | The same size; Mono of the same depth  |
///
/// Throws `InputError`, with nothing enqueued, if the images do not match or if they overlap.
void gray(const InputImage& in, const OutputImage& out, Stream& stream);

/// The format that `gray` makes from `format`. Throws `InputError` if it does not take that.
[[nodiscard]] PixelFormat gray_format(PixelFormat format);

}  // namespace cugrab
