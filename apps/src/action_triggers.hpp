#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "camera_run.hpp"
#include "cugrab/action_trigger.hpp"
#include "cugrab/internal/thread_group.hpp"
#include "interrupt.hpp"

namespace cugrab::app {

/// Carries out `--ptp`. Returns false if the user has interrupted the wait.
[[nodiscard]] bool lock_clocks(const GrabOptions& options, std::deque<CameraRun>& cameras,
                               const Interrupt& interrupt);

/// Sends the action commands for the cameras that have `--trigger Action`.
class ActionTriggers {
 public:
  /// Throws `InputError` if one of those cameras takes no action commands.
  ActionTriggers(const GrabOptions& options, std::deque<CameraRun>& cameras);

  void start(detail::ThreadGroup& threads);

 private:
  struct Target {
    std::size_t index = 0;
    CameraRun* camera = nullptr;
    detail::Clock::time_point last_answer{};
    unsigned reported = 0;  ///< It has a bit for each `ActionStatus` that has had its warning.
  };

  void fire(detail::ThreadGroup& threads);
  void review(Target& target, ActionStatus status) const;

  detail::Clock::duration period_;
  std::optional<detail::Clock::duration> lead_;  ///< It is empty unless the actions are scheduled.
  std::vector<Target> targets_;
  std::optional<ActionTrigger> trigger_;
};

}  // namespace cugrab::app
