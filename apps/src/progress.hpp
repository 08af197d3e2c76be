#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/progress_meter.hpp"
#include "grab_report.hpp"

namespace cugrab::app {

/// Returns text such as "[#####---------------]  25%  0:42 left".
[[nodiscard]] std::string progress_bar(const RunProgress& progress);

/// Shows a run's status line, and gives each warning about its counts once.
class Progress {
 public:
  /// Call this for each of the run's cameras in turn, to get a progress bar on a terminal.
  void add(const Camera& camera, const Until& until);
  /// Returns true five times a second.
  [[nodiscard]] bool is_due();
  void show(const GrabReport& report);
  void warn(const GrabReport& report);

 private:
  [[nodiscard]] std::optional<RunProgress> measure(const GrabReport& report) const;

  static constexpr std::chrono::milliseconds interval{200};

  std::vector<ProgressMeter> meters_;
  detail::Clock::time_point next_ = detail::Clock::now() + interval;
  bool warned_of_unsaved_ = false;
  bool warned_of_unmatched_ = false;
};

}  // namespace cugrab::app
