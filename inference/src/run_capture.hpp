#pragma once

#include <functional>
#include <memory>

#include "cugrab/stream.hpp"

// These functions exist only in a build with CUDA. The stream's GPU must be current.
namespace cugrab::detail {

/// Records what `enqueue` puts on `stream` as a CUDA graph, and runs nothing. Returns null if
/// `enqueue` returns false, waits for the GPU, or passes data through the host.
[[nodiscard]] std::shared_ptr<void> capture_run(Stream& stream,
                                                const std::function<bool()>& enqueue);
void replay_run(void* graph, Stream& stream);

}  // namespace cugrab::detail
