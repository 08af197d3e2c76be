#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cugrab/device.hpp"
#include "cugrab/memory.hpp"
#include "cugrab/stream.hpp"

namespace cugrab {

namespace detail {
class BufferState;
}

/// Bytes that the CPU and a device's streams take turns with.
///
/// Ask `on()` for a stream's pointer and `host()` for the CPU's, every time the side changes. The
/// buffer then waits, copies and attaches as its memory kind needs. A pointer from one side is good
/// until the other side asks. Safe to use from any thread. Destroying it waits for its streams.
class Buffer {
 public:
  /// Allocates `size_bytes` of zeros, aligned to at least 256. Throws `InputError` if they do not
  /// fit in the free memory.
  Buffer(const Device& device, std::size_t size_bytes, Memory memory = Memory::automatic);

  /// Takes over memory of yours without copying it.
  ///
  /// `managed` needs one whole `cudaMallocManaged` allocation and `device` needs `cudaMalloc`'s.
  /// The other kinds take any host memory: what is not yet pinned is registered with CUDA for the
  /// buffer's life. `release` gets `data` once, after the last use, on any thread, and also if this
  /// call throws. It must not throw. Without it the memory must outlive the buffer and its frames.
  [[nodiscard]] static Buffer adopt(const Device& device, void* data, std::size_t size_bytes,
                                    Memory memory, std::function<void(void*)> release = {});

  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] const Device& device() const noexcept;
  [[nodiscard]] std::size_t size_bytes() const noexcept;

  /// The kind really used; never `Memory::automatic`.
  [[nodiscard]] Memory memory() const noexcept;

  /// The address that was allocated or adopted. Use `on()` or `host()` to touch the bytes.
  [[nodiscard]] const void* base() const noexcept;

  /// The pointer for work enqueued on `stream` from now on. That work runs after the writes already
  /// enqueued on other streams and, if it writes, after their reads too. Does not block.
  [[nodiscard]] void* on(Stream& stream, Access access = Access::read_write);

  /// The CPU's pointer, once the work that conflicts with `access` has run.
  [[nodiscard]] void* host(Access access = Access::read_write);

  // Internal.
  [[nodiscard]] detail::BufferState& state() const noexcept { return *state_; }

 private:
  explicit Buffer(std::unique_ptr<detail::BufferState> state);

  std::unique_ptr<detail::BufferState> state_;
};

}  // namespace cugrab
