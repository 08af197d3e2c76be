#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cugrab/internal/source_memory.hpp"
#include "video_queue.hpp"
#include "video_settings.hpp"

namespace cugrab::detail {

class VideoReceiver;

/// Holds an open capture device, which its features, its receiver and its pools share. It decides
/// how frames get into a pool.
class VideoDevice final : public SourceMemory {
 public:
  VideoDevice(std::unique_ptr<VideoNode> opened, std::uint32_t buffer_type,
              const VideoSystem& system);

  [[nodiscard]] std::vector<FlowSet> lend(const Device& device, std::size_t count,
                                          Memory memory) override;
  [[nodiscard]] bool fills(const Buffer& buffer) const override;

  /// Sets the queue up for a pool, and returns `user_pointers`, `driver_buffers` or `copy`. The
  /// caller holds the lock.
  [[nodiscard]] CaptureMethod set_up_queue(const VideoLayout& layout,
                                           const std::vector<FlowAddresses>& flow_sets);

  /// It guards the members below. While there is a receiver, the queue is the receiver's alone.
  mutable std::mutex mutex;
  std::unique_ptr<VideoNode> node;
  VideoQueue queue;
  VideoSettings settings;
  /// The methods that come before this one in the enumeration are not tried.
  CaptureMethod first_method = CaptureMethod::user_pointers;
  VideoReceiver* receiver = nullptr;

  /// This much is taken from each timestamp. It never changes.
  std::chrono::nanoseconds clock_offset{0};

  // The receiver's thread sets these without the lock.
  std::atomic<bool> has_failed{false};
  std::atomic<bool> has_unreported_gap{false};

 private:
  [[nodiscard]] bool takes_user_pointers(const DriverFormat& format,
                                         const std::vector<FlowAddresses>& flow_sets,
                                         std::size_t count);
};

}  // namespace cugrab::detail
