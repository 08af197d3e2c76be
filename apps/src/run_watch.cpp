#include "run_watch.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "cugrab/error.hpp"

namespace cugrab::app {

void FrameTimeout::check(const std::string& camera, std::uint64_t delivered) {
  const std::optional<double> limit_s = options_.service.timeout_s;
  // A camera that has sent all its frames may still be waiting for the others, or for the disk.
  const bool is_done = !options_.match && delivered == options_.frames;
  if (!limit_s || is_done) return;
  const detail::Clock::time_point now = detail::Clock::now();
  if (delivered != delivered_) {
    delivered_ = delivered;
    last_change_ = now;
  } else if (now - last_change_ >= detail::from_seconds(*limit_s)) {
    throw CameraError(fmt::format(
        "no frame came from camera '{}' within {:g} s. Check its trigger, cable and power, or "
        "raise --timeout.",
        camera, *limit_s));
  }
}

StatusLog::StatusLog(const ServiceOptions& options)
    : interval_(detail::from_seconds(options.status_interval_s)),
      next_(detail::Clock::now() + interval_) {}

bool StatusLog::is_due() {
  if (detail::Clock::now() < next_) return false;
  next_ = detail::Clock::now() + interval_;
  return is_logging();
}

void StatusLog::write(const GrabReport& report) {
  std::string line = "status: " + status_line(report);
  for (const CameraReport& camera : report.cameras) {
    const std::string which = report.cameras.size() > 1 ? fmt::format(" from '{}'", camera.id) : "";
    if (camera.selected) line += fmt::format("  {} selected{}", *camera.selected, which);
    if (!camera.is_connected) line += fmt::format("  '{}' is disconnected", camera.id);
  }
  complain(line);
}

}  // namespace cugrab::app
