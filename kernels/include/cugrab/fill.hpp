#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Sets every sample of a Mono, Bayer or RGB image. Throws `InputError`, with nothing enqueued, if
/// `value` does not fit its depth.
void fill(const OutputImage& out, int value, OptionalStream stream = {});

}  // namespace cugrab
