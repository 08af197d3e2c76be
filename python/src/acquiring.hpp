#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "array.hpp"
#include "cugrab/acquisition.hpp"

namespace cugrab::python {

/// Events wait here for the consumer's thread, so that no other ever needs the GIL.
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

/// An acquisition with a pool of its own.
struct Acquiring {
  /// Null once it is closed. Copy it before letting the GIL go.
  std::shared_ptr<Acquisition> acquisition;
  std::shared_ptr<Mailbox> events;
  Memory memory;
  FrameCounts final_counts{};
};

struct FrameArray : Array {
  FrameInfo info;
  Memory memory;
  /// Serves the chunks and the parts.
  std::shared_ptr<Frame> frame;

  [[nodiscard]] std::shared_ptr<Frame> whole() const {
    if (!frame) throw InputError("the frame was released.");
    return frame;
  }
  void release() {
    held.reset();
    frame.reset();
  }
};

inline std::chrono::nanoseconds as_duration(double seconds) {
  constexpr double centuries = 5e9;
  return std::chrono::ceil<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, centuries)));
}

}  // namespace cugrab::python
