#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "array.hpp"
#include "cugrab/acquisition.hpp"
#include "cugrab/internal/arrived_rows.hpp"
#include "cugrab/internal/video_clock.hpp"

namespace cugrab::python {

/// Events wait here for the consumer's thread, so that no other thread ever needs the GIL.
class Mailbox {
 public:
  void add(const CameraEvent& event) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(event);
  }

  [[nodiscard]] std::vector<CameraEvent> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(waiting_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<CameraEvent> waiting_;
};

/// A pipeline that can start on a frame which is still arriving.
class EarlyStarter : detail::Immovable {
 public:
  virtual ~EarlyStarter() = default;
  /// Call it without the GIL.
  virtual void start_on_band(const detail::ArrivedRows& band) = 0;
};

/// Holds the first pipeline that was given the latest frame. A program usually treats every frame
/// alike, so that pipeline starts on the next frame while Python waits for it. The GIL guards it.
using FirstPipeline = std::shared_ptr<std::weak_ptr<EarlyStarter>>;

/// An acquisition with a pool of its own.
struct Acquiring {
  /// This is null once the acquisition is closed. Copy it before releasing the GIL.
  std::shared_ptr<Acquisition> acquisition;
  std::shared_ptr<Mailbox> events;
  Memory memory;
  /// This holds, for each buffer, the frame that was last given to Python.
  std::vector<std::weak_ptr<Frame>> lent{};
  FrameCounts final_counts{};
  std::uint64_t final_gaps = 0;
  std::optional<ReceiverKind> final_receiver{};
  std::optional<CaptureMethod> final_capture_method{};
  PacketCounts final_packets{};
  FirstPipeline first_pipeline = std::make_shared<std::weak_ptr<EarlyStarter>>();
  detail::ProcessMark process{};
  detail::VideoClock video_clock{};
};

struct FrameArray : Array {
  FrameInfo info;
  Memory memory;
  /// The chunks and the parts come from this frame.
  std::shared_ptr<Frame> frame;
  FirstPipeline first_pipeline;
  /// A video starts from this clock, which knows what the source's times mean.
  detail::VideoClock video_clock{};

  [[nodiscard]] std::shared_ptr<Frame> whole() const {
    if (!frame) throw InputError("the frame was released.");
    return frame;
  }
  void release() {
    held.reset();
    frame.reset();
  }
};

/// Hands a frame of the acquisition to Python. Call it with the GIL.
[[nodiscard]] FrameArray lend(Acquiring& acquiring, Frame taken);

/// Hands Python a frame that has memory of its own. Call it with the GIL.
[[nodiscard]] FrameArray adopt_frame(Frame owned, const detail::VideoClock& video_clock = {});

inline std::chrono::nanoseconds as_duration(double seconds) {
  constexpr double centuries = 5e9;
  return std::chrono::ceil<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, centuries)));
}

}  // namespace cugrab::python
