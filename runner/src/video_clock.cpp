#include "cugrab/internal/video_clock.hpp"

#include <algorithm>

#include "cugrab/error.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/source.hpp"

namespace cugrab::detail {
namespace {

std::optional<double> stated_rate_hz(const Camera& camera) {
  for (const char* name :
       {"ResultingFrameRate", "AcquisitionResultingFrameRate", "ResultingFrameRateAbs",
        "AcquisitionFrameRate", "AcquisitionFrameRateAbs"}) {
    try {
      const double rate_hz = camera.has_feature(name) ? camera.get<double>(name) : 0;
      if (rate_hz > 0) return std::clamp(rate_hz, 1e-3, 1e4);
    } catch (const Error&) {
      continue;  // A triggered camera may refuse to state its rate.
    }
  }
  return std::nullopt;
}

bool has_own_times(const Camera& camera) {
  bool answer = true;
  with_source(camera, [&](const Source& source) { answer = source.has_own_times(); });
  return answer;
}

}  // namespace

VideoClock::VideoClock(const Camera& camera)
    : source_(camera.is_live() ? Source::live : Source::stored),
      rate_hz_(stated_rate_hz(camera).value_or(usual_video_rate_hz)) {
  if (source_ == Source::stored && !has_own_times(camera)) source_ = Source::without_times;
}

std::chrono::nanoseconds VideoClock::step_to(const FrameInfo& frame) const {
  using namespace std::chrono_literals;
  if (source_ == Source::without_times) {
    const std::uint64_t frames =
        frame.sequence > last_->sequence ? frame.sequence - last_->sequence : 1;
    return from_seconds(static_cast<double>(frames) / rate_hz_);
  }
  const std::chrono::nanoseconds by_camera = frame.camera_time - last_->camera_time;
  const std::chrono::nanoseconds by_host =
      std::max<Clock::duration>(frame.arrival - last_->arrival, 0s);
  // The camera's clock may have restarted, and so only the host knows how long it was away.
  if (frame.connection != last_->connection) return by_host;
  // A live camera's clock jumps when it is reset or when PTP locks.
  if (source_ == Source::live)
    return by_camera > 0s && by_camera < by_host + 5s ? by_camera : by_host;
  return by_camera > 0s ? by_camera : last_step_.value_or(from_seconds(1 / rate_hz_));
}

std::chrono::nanoseconds VideoClock::time_of(const FrameInfo& frame) {
  if (last_) time_ += last_step_.emplace(step_to(frame));
  last_ = frame;
  return time_;
}

}  // namespace cugrab::detail
