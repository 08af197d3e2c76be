#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cugrab/internal/receiver.hpp"
#include "video_formats.hpp"

namespace cugrab::detail {

/// A buffer that the driver has finished with.
struct DequeuedBuffer {
  std::size_t slot = 0;
  std::uint32_t sequence = 0;
  std::chrono::nanoseconds time{0};
  bool is_damaged = false;
  FilledPlanes planes{};  ///< Each extent lies inside its plane.
};

/// Drives a device's queue of buffers, which are numbered by their slots. One thread at a time may
/// use it. Calls that return a number return 0, or an ioctl's error.
class VideoQueue : Immovable {
 public:
  struct Mapping {
    std::shared_ptr<void> data;
    std::size_t bytes = 0;
  };
  using MappedBuffer = std::vector<Mapping>;  ///< It has a mapping for each plane.

  VideoQueue(VideoNode& node, std::uint32_t buffer_type) : node_(node), type_(buffer_type) {}
  ~VideoQueue() { static_cast<void>(release()); }

  /// Asks for `count` slots that take the caller's memory. Returns false if the driver has none,
  /// or if it insists on more.
  [[nodiscard]] bool request_user_pointers(const DriverFormat& format, std::size_t count);
  /// Asks for about `count` buffers of the driver's own, and maps them.
  void request_mapped(const DriverFormat& format, std::size_t count);
  /// Gives the slots up, which lets the format change. Mappings that others hold stay valid.
  [[nodiscard]] int release() noexcept;

  [[nodiscard]] std::size_t slots() const noexcept { return slots_; }
  /// The list is empty unless the buffers are the driver's own.
  [[nodiscard]] const std::vector<MappedBuffer>& mapped() const noexcept { return mapped_; }

  /// `memory` is used only with user pointers.
  [[nodiscard]] int enqueue(std::size_t slot, const FlowAddresses& memory) noexcept;
  /// Gives `EAGAIN` if no buffer is ready.
  [[nodiscard]] int dequeue(DequeuedBuffer& out) noexcept;
  [[nodiscard]] int start() noexcept { return node_.call(VIDIOC_STREAMON, &type_); }
  /// Takes every buffer back from the driver, whether or not it has started.
  void stop() noexcept { static_cast<void>(node_.call(VIDIOC_STREAMOFF, &type_)); }

 private:
  struct Descriptor;

  [[nodiscard]] int request(std::uint32_t memory, std::size_t count) noexcept;

  VideoNode& node_;
  std::uint32_t type_;
  std::uint32_t memory_ = V4L2_MEMORY_MMAP;
  DriverFormat format_;
  std::size_t slots_ = 0;
  std::vector<MappedBuffer> mapped_;
};

}  // namespace cugrab::detail
