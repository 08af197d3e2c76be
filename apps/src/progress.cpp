#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "console.hpp"

namespace cugrab::app {

std::string progress_bar(const RunProgress& progress) {
  constexpr std::size_t width = 20;
  const std::string filled(static_cast<std::size_t>(progress.fraction * width), '#');
  std::string bar =
      fmt::format("[{:-<{}}] {:3}%", filled, width, static_cast<int>(100 * progress.fraction));
  constexpr double longest_s = 1e9;
  if (!progress.time_left || progress.time_left->count() > longest_s) return bar;
  const auto seconds = static_cast<std::int64_t>(std::ceil(progress.time_left->count()));
  const std::string minutes = seconds < 3600
                                  ? std::to_string(seconds / 60)
                                  : fmt::format("{}:{:02}", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{}  {}:{:02} left", bar, minutes, seconds % 60);
}

void Progress::add(const Camera& camera, const Until& until) {
  if (isatty(STDERR_FILENO) != 0) meters_.emplace_back(camera, until);
}

/// A run ends with its last camera, but a run of matched sets ends with its first.
std::optional<RunProgress> Progress::measure(const GrabReport& report) const {
  std::optional<RunProgress> deciding;
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    const std::optional<RunProgress> own = meters_[i].measure(report.cameras.at(i));
    if (!own && !report.sets) return std::nullopt;
    if (own && (!deciding || (own->fraction > deciding->fraction) == report.sets.has_value())) {
      deciding = own;
    }
  }
  return deciding;
}

bool Progress::is_due() {
  if (detail::Clock::now() < next_) return false;
  next_ = detail::Clock::now() + interval;
  return true;
}

void Progress::show(const GrabReport& report) {
  warn(report);
  const std::optional<RunProgress> progress = measure(report);
  const std::string bar = progress ? progress_bar(*progress) + "  " : "";
  if (isatty(STDERR_FILENO) != 0) show_status(bar + status_line(report));
}

void Progress::warn(const GrabReport& report) {
  const CameraReport all = report.total();
  const bool can_save = !report.has_file_with(FileReport::Status::failed) &&
                        !report.has_file_with(FileReport::Status::pipe_closed);
  if (all.unsaved > 0 && can_save && !std::exchange(warned_of_unsaved_, true)) {
    complain(
        "warning: the output cannot keep up, so some frames go unsaved. Write .pgm or .raw, or "
        "lower the rate.");
  }
  const bool have_started = std::all_of(report.cameras.begin(), report.cameras.end(),
                                        [](const CameraReport& c) { return c.start.has_value(); });
  if (report.sets == 0U && have_started && all.unmatched > 20 * report.cameras.size() &&
      !std::exchange(warned_of_unmatched_, true)) {
    complain(
        "warning: no frames match. Give the cameras a common trigger, or raise --match-tolerance.");
  }
}

}  // namespace cugrab::app
