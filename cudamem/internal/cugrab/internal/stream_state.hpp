#pragma once

#include <atomic>
#include <utility>

#include "cugrab/device.hpp"
#include "cugrab/internal/backend.hpp"
#include "cugrab/stream.hpp"

namespace cugrab::detail {

/// What buffers remember of a `Stream`. It outlives the stream while they do.
struct StreamState {
  StreamState(Device on_device, Handle backend_stream)
      : device(std::move(on_device)), handle(std::move(backend_stream)) {}

  Device device;
  Handle handle;
  /// The `Stream` is gone and its work has run. A borrowed handle may be dangling.
  std::atomic<bool> closed{false};
};

inline void enqueue(Stream& stream, const HostTask& task) {
  stream.device().backend()->enqueue(stream.state()->handle.get(), task);
}

}  // namespace cugrab::detail
