#pragma once

#include <atomic>
#include <utility>

#include "cugrab/device.hpp"
#include "cugrab/internal/backend.hpp"
#include "cugrab/scratch.hpp"
#include "cugrab/stream.hpp"

namespace cugrab::detail {

/// What buffers remember of a `Stream`. It outlives the stream while they do.
struct StreamState {
  StreamState(Device on_device, Handle backend_stream)
      : device(std::move(on_device)),
        handle(std::move(backend_stream)),
        end_marker(device.backend()->create_event()),
        scratch(device) {}

  Device device;
  Handle handle;
  Handle end_marker;
  ScratchPool scratch;  ///< For the operations that run on the stream.
  /// The `Stream` is gone and its work has run. A borrowed handle may be dangling.
  std::atomic<bool> closed{false};
};

inline void enqueue(Stream& stream, const HostTask& task) {
  stream.device().backend()->enqueue(stream.state()->handle.get(), task);
}

/// Calls `work` with the caller's stream, or with a new one on `device` that it then waits for.
template <class Work>
void with_stream(OptionalStream stream, const Device& device, const Work& work) {
  if (stream) return work(*stream);
  Stream own(device);
  work(own);
  own.synchronize();
}

}  // namespace cugrab::detail
