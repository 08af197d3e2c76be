#pragma once

#include <chrono>
#include <optional>

#include "cugrab/camera.hpp"
#include "cugrab/frame.hpp"

namespace cugrab::detail {

constexpr double usual_video_rate_hz = 30;

/// Puts a source's frames on one time line, which starts at 0 and never runs backwards.
class VideoClock {
 public:
  VideoClock() = default;
  explicit VideoClock(const Camera& camera);

  /// Returns the rate that the source states, or else the usual rate.
  [[nodiscard]] double rate_hz() const noexcept { return rate_hz_; }
  /// Call it for each frame, in order.
  [[nodiscard]] std::chrono::nanoseconds time_of(const FrameInfo& frame);

 private:
  enum class Source { live, stored, without_times };

  [[nodiscard]] std::chrono::nanoseconds step_to(const FrameInfo& frame) const;

  Source source_ = Source::stored;
  double rate_hz_ = usual_video_rate_hz;
  std::optional<FrameInfo> last_;
  std::chrono::nanoseconds time_{0};
  std::optional<std::chrono::nanoseconds> last_step_;
};

}  // namespace cugrab::detail
