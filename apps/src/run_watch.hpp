#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "commands.hpp"
#include "cugrab/internal/clock.hpp"
#include "grab_report.hpp"

// These watch a run that nobody attends.
namespace cugrab::app {

/// Carries out `--timeout` for one camera.
class FrameTimeout {
 public:
  explicit FrameTimeout(const GrabOptions& options) : options_(options) {}

  /// Call it often while the camera streams. The time counts from the first call. Throws
  /// `CameraError` if `delivered` has stood still for too long.
  void check(const std::string& camera, std::uint64_t delivered);

 private:
  const GrabOptions& options_;
  std::optional<std::uint64_t> delivered_;
  detail::Clock::time_point last_change_;
};

/// Logs the status line at intervals, in place of the line that a terminal would show.
class StatusLog {
 public:
  explicit StatusLog(const ServiceOptions& options);

  /// Returns true once in each interval, and never on a terminal.
  [[nodiscard]] bool is_due();
  static void write(const GrabReport& report);

 private:
  detail::Clock::duration interval_;
  detail::Clock::time_point next_;
};

}  // namespace cugrab::app
