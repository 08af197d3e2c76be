#include "event_log.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/existing_output.hpp"

namespace cugrab::app {

EventLog::EventLog(const GrabOptions& options, std::deque<CameraRun>& cameras) {
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const std::vector<std::string> events = values_for(options.sync.events, i, cameras.size());
    if (!events.empty()) listeners_.try_emplace(i, cameras[i].camera(), events);
  }
  if (!options.sync.event_log) return;
  detail::OutputFile::require_creatable(*options.sync.event_log);
  const std::string& path = *options.sync.event_log;
  file_.emplace(options.service.continues ? detail::unused_path(path) : path);
}

void EventLog::write() { write_until_quiet(std::chrono::nanoseconds(0)); }

void EventLog::finish() {
  write_until_quiet(std::chrono::milliseconds(20));
  if (file_) file_->commit();
  for (const auto& [camera, listener] : listeners_) {
    if (listener.dropped() == 0) continue;
    complain(fmt::format("warning: {} events of camera {} came too fast, and were dropped.",
                         listener.dropped(), camera));
  }
}

void EventLog::write_until_quiet(std::chrono::nanoseconds quiet) {
  for (auto& [camera, listener] : listeners_) {
    // A camera may never fall quiet.
    const detail::Clock::time_point give_up = detail::from_now(std::chrono::milliseconds(200));
    while (detail::Clock::now() < give_up && listener.wait_for(quiet, event_)) {
      const nlohmann::ordered_json json{{"camera", camera},
                                        {"event", event_.name},
                                        {"event_id", event_.id},
                                        {"frame_id", event_.frame_id},
                                        {"camera_time_ns", event_.camera_time.count()}};
      const std::string line = json.dump() + '\n';
      file_ ? file_->write(line) : note(line);
    }
  }
}

}  // namespace cugrab::app
