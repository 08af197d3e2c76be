#pragma once

#include <atomic>
#include <memory>

#include "caps.hpp"
#include "cuda_memory.hpp"
#include "cugrab/lease.hpp"
#include "cugrab/result_pool.hpp"

namespace cugrab::plugin {

/// Turns frames and results into GStreamer's buffers. A buffer holds its image until it is freed,
/// on any thread, and may outlive the wrapper. An image is copied only if downstream could not
/// follow its rows. Use a wrapper on one thread at a time.
class BufferWrapper {
 public:
  /// The stream must outlive the wrapper.
  explicit BufferWrapper(Stream& stream);

  void set_format(const BufferFormat& format) { format_ = format; }
  /// Says whether downstream takes rows of any pitch. Any thread may call this.
  void allow_video_meta(bool is_allowed) { allows_video_meta_ = is_allowed; }

  /// Copies the frame if buffers already hold `most_held` frames, so that the camera never starves.
  [[nodiscard]] Owned<GstBuffer> wrap(Lease frame, std::size_t most_held);
  [[nodiscard]] Owned<GstBuffer> wrap(ResultLease results);

 private:
  struct Hold;
  struct Holds;
  struct Return {
    void operator()(Hold* hold) const noexcept;
  };
  using HoldPointer = std::unique_ptr<Hold, Return>;

  [[nodiscard]] HoldPointer take_hold();
  [[nodiscard]] bool can_share(const ImageView& view) const;
  [[nodiscard]] ImageView copy_into(Hold& hold, const ImageView& view);
  [[nodiscard]] Owned<GstBuffer> make_buffer(HoldPointer hold, const ImageView& view);

  Stream& stream_;
  const CudaMemory* cuda_;
  BufferFormat format_;
  std::atomic<bool> allows_video_meta_{false};
  std::shared_ptr<Holds> holds_;
};

/// Copies between two views of host memory that have one size and format.
void copy_rows(const ImageView& from, const ImageView& to);

}  // namespace cugrab::plugin
