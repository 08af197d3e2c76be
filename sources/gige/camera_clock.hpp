#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "cugrab/camera.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/thread_group.hpp"

namespace cugrab::detail {

struct ClockReading {
  std::chrono::nanoseconds ahead_of_host{0};  ///< The host's clock is `Clock`.
  std::chrono::nanoseconds uncertainty{0};
  std::uint64_t ticks_a_second = 0;
};

/// Compares a camera's clock with the host's. The result is empty if the camera cannot latch its
/// timestamp.
[[nodiscard]] std::optional<ClockReading> read_camera_clock(const Camera& camera);

/// Follows the PTP clock of some cameras on a thread of its own, so that no caller waits for a
/// camera that is away. It is safe from any thread.
class CommonClock : Immovable {
 public:
  /// The cameras must outlive this. Throws `InputError` if none of them is locked.
  explicit CommonClock(const std::vector<Camera>& cameras);

  [[nodiscard]] std::chrono::nanoseconds now() const {
    return Clock::now().time_since_epoch() + ahead_of_host_.load();
  }
  [[nodiscard]] std::uint64_t ticks_a_second() const { return ticks_a_second_; }

 private:
  bool refresh();

  const std::vector<Camera>& cameras_;
  std::size_t reference_ = 0;
  std::atomic<std::chrono::nanoseconds> ahead_of_host_{std::chrono::nanoseconds(0)};
  std::atomic<std::uint64_t> ticks_a_second_{0};
  ThreadGroup thread_;
};

}  // namespace cugrab::detail
