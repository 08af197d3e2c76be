#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

#include "cugrab/device.hpp"
#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/host_task.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/memory.hpp"

namespace cugrab::detail {

/// Up to this size a kernel uploads a frame, which spares the hand-over from the copy engine to the
/// next kernel. Beyond it that gain is a few percent, and leaving the multiprocessors free for
/// other streams is worth more.
constexpr std::size_t max_kernel_upload_bytes = std::size_t{4} << 20U;

/// A backend's stream or event. Dropping the last copy destroys it.
using Handle = std::shared_ptr<void>;

/// One allocation under its two addresses; either is null if that side cannot reach it.
struct Region {
  void* host = nullptr;
  void* device = nullptr;
  std::shared_ptr<void> owner;  ///< Frees or unregisters with the call that matches.
};

/// Who may touch a managed allocation.
enum class Attachment { host, stream, global };

/// The primitives of a device. Backends hold no policy: which of these to call, and when, is
/// decided above them, so every backend runs the same logic. All calls are thread-safe.
class Backend : Immovable {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const noexcept = 0;
  /// CUDA's number for the device, or -1.
  [[nodiscard]] virtual int ordinal() const noexcept { return -1; }
  virtual void make_current() {}
  /// False if there is only ordinary memory, whatever kind is asked for.
  [[nodiscard]] virtual bool has_memory_kinds() const noexcept { return true; }

  /// Zeroed memory of any kind but `automatic` and `staged`. Managed memory starts on the host.
  [[nodiscard]] virtual Region allocate(Memory memory, std::size_t size) = 0;
  /// Checks the caller's memory and makes it reachable; the region does not own it.
  [[nodiscard]] virtual Region adopt(Memory memory, void* data, std::size_t size) = 0;
  /// Stops managed memory from migrating: it stays on the host, and any stream may read it there.
  /// Only for a device with concurrent managed access.
  virtual void keep_on_host(const Region& /*managed*/, std::size_t /*size*/) {}
  [[nodiscard]] virtual std::size_t free_device_bytes() = 0;

  [[nodiscard]] virtual Handle create_stream() = 0;
  virtual void synchronize_stream(void* stream) = 0;
  [[nodiscard]] virtual bool query_stream(void* stream) = 0;

  [[nodiscard]] virtual Handle create_event() = 0;
  virtual void synchronize_event(void* event) = 0;
  [[nodiscard]] virtual bool query_event(void* event) = 0;

  // These only enqueue.
  virtual void record(void* stream, void* event) = 0;
  virtual void wait(void* stream, void* event) = 0;
  virtual void attach(void* stream, const Region& managed, Attachment to) = 0;
  virtual void upload(void* stream, const Region& from, const Region& to, std::size_t size) = 0;
  virtual void download(void* stream, const Region& from, const Region& to, std::size_t size) = 0;
  /// Between any two kinds of memory. With ordinary memory on one side, CUDA may block the caller.
  virtual void copy_rows(void* stream, const ByteRows& from, const ByteRows& to) {
    enqueue(stream, [from, to] {
      for (std::size_t y = 0; y < from.count; ++y) std::memcpy(to.row(y), from.row(y), from.bytes);
    });
  }
  /// The counterpart of a kernel launch on a device that is not a GPU. On a GPU it allocates, and
  /// the task may not call CUDA.
  virtual void enqueue(void* stream, const HostTask& task) = 0;
  /// Holds `stream` back until all that other libraries have enqueued so far has run, on whichever
  /// of their streams. It overwrites `event`, and blocks where the driver allows nothing else.
  virtual void wait_for_all(void* /*stream*/, void* /*event*/) {}
};

}  // namespace cugrab::detail
