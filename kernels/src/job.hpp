#pragma once

#include <string_view>

#include "cugrab/operand.hpp"
#include "plane.hpp"

namespace cugrab::detail {

/// Whether the GPU's cache is sure to keep what a kernel reads. It never keeps pinned host memory,
/// and keeps managed memory only on some GPUs.
enum class Reads { cached, uncached };

/// One run of an operation, with both images ready on the stream.
struct Job {
  Plane in;
  Plane out;
  Reads reads;
  Stream* stream;
};

/// Checks that `out` has `in`'s size and `out_format`, that they do not overlap, and that `stream`
/// may use them. Only then brings both to the stream.
[[nodiscard]] Job prepare_job(std::string_view operation, const InputImage& in,
                              const OutputImage& out, PixelFormat out_format, Stream& stream);

}  // namespace cugrab::detail
