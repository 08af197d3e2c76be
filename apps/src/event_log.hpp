#pragma once

#include <deque>
#include <map>
#include <optional>

#include "camera_run.hpp"
#include "cugrab/internal/output_file.hpp"
#include "cugrab/notification_listener.hpp"

namespace cugrab::app {

/// Writes a line of JSON for each event that `--event` asks for, to `--event-log` or else to
/// standard error.
class EventLog {
 public:
  /// Turns the events on. Throws `InputError` if a camera lacks one of them.
  EventLog(const GrabOptions& options, std::deque<CameraRun>& cameras);

  /// Writes the events that have arrived.
  void write();
  /// Waits briefly for the last events, and completes the file.
  void finish();

 private:
  void write_until_quiet(std::chrono::nanoseconds quiet);

  std::map<std::size_t, NotificationListener> listeners_;
  std::optional<detail::OutputFile> file_;
  CameraNotification event_;
};

}  // namespace cugrab::app
