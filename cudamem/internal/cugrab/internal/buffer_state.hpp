#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/backend.hpp"
#include "cugrab/internal/stream_state.hpp"

namespace cugrab::detail {

/// How an image lies in a buffer.
struct Layout {
  Size size;
  PixelFormat format{};
  std::size_t pitch = 0;  ///< 0 if the rows share bytes.
  std::size_t offset = 0;
};

/// Keeps track of who is using a buffer, and hands it between the CPU and streams. This is the one
/// place that knows what each memory kind needs before and after a kernel.
class BufferState : Immovable {
 public:
  /// `region` is device memory for `Memory::device`, and otherwise what the CPU sees. `origin` is
  /// let go last.
  BufferState(Device device, Memory memory, std::size_t size, Region region,
              std::shared_ptr<void> origin);
  ~BufferState();

  [[nodiscard]] const Device& device() const noexcept { return device_; }
  [[nodiscard]] Memory memory() const noexcept { return memory_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] void* base() const noexcept;
  /// Tells it from an earlier buffer at the same address.
  [[nodiscard]] std::uint64_t serial() const noexcept { return serial_; }

  void require_same_device(const Stream& stream) const;

  /// Says that the CPU will overwrite the buffer between any two uses, as a camera does.
  void expect_refills();

  void* on(Stream& stream, Access access);
  void* host(Access access);

  ImageView on(Stream& stream, Access access, const Layout& layout);
  ImageView host(Access access, const Layout& layout);
  /// A view for reading on `stream` that uploads nothing: of the CPU's side, if that is the newer.
  ImageView in_place(Stream& stream, const Layout& layout);
  /// Uploads a staged buffer ahead of `on()`, by the copy engine whatever its size: for a caller
  /// whose other streams keep the multiprocessors busy.
  void upload_by_copy_engine(Stream& stream);
  /// For a caller that overwrites a staged buffer on `stream` and downloads it itself. Returns the
  /// device's address of the CPU's side.
  void* on_with_download(Stream& stream);
  /// Waits for the streams and forgets them, so that their later work holds nobody up.
  void settle();

  /// What `on()` would return, with nothing enqueued.
  [[nodiscard]] ImageView peek(const Layout& layout) const;
  /// The device's view of the CPU's side. The caller orders its work, and keeps the buffer till
  /// then.
  [[nodiscard]] ImageView peek_in_place(const Layout& layout) const;

  /// `host(Access::write)` in two halves, neither of which blocks unless the memory kind allows
  /// nothing else. The CPU may write once `poll_handback()` has returned true.
  void begin_handback();
  [[nodiscard]] bool poll_handback();

 private:
  struct Use {
    std::shared_ptr<StreamState> stream;
    bool writes = false;
    bool follows_upload = false;
  };

  [[nodiscard]] Backend& backend() const noexcept { return *device_.backend(); }
  [[nodiscard]] bool has_twin() const noexcept;
  [[nodiscard]] void* device_pointer() const noexcept;

  Use& join(const std::shared_ptr<StreamState>& stream, Access access);
  void note_upload(Use& use);
  void order_after(const Use& earlier, void* stream);
  void attach_to(void* stream);
  void enqueue_return(void* stream, bool download);
  void wait_for_streams(bool download);
  void forget_closed_streams();

  static std::uint64_t next_serial() noexcept;

  std::uint64_t serial_ = next_serial();
  Device device_;
  std::shared_ptr<void> origin_;
  Memory memory_;
  std::size_t size_;
  Region shared_;  ///< The CPU's side, which is also the device's unless there is a twin.
  Region twin_;

  std::mutex mutex_;
  std::vector<Use> uses_;
  Handle ordering_event_;
  std::vector<Handle> handback_events_;
  std::size_t handback_count_ = 0;

  Handle uploaded_;
  bool upload_pending_ = false;
  bool host_is_current_;
  bool twin_is_current_;

  bool needs_attach_;
  Attachment attachment_ = Attachment::host;
};

}  // namespace cugrab::detail
