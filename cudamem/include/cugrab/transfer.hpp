#pragma once

#include "cugrab/operand.hpp"

namespace cugrab {

/// Copies between the host and a device with the copy engine, in any format. The host's side is a
/// view of any host memory, or an image. With page-locked memory, such as a `Memory::mapped`
/// image's, a call with a stream only enqueues; CUDA makes the caller wait for ordinary memory.
///
/// A view must stay valid until the stream has passed. Throws `InputError`, with nothing enqueued,
/// if the two differ in size or format.
void upload(const InputImage& host, const OutputImage& out, OptionalStream stream = {});
void download(const InputImage& in, const OutputImage& host, OptionalStream stream = {});

}  // namespace cugrab
