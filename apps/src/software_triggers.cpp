#include "software_triggers.hpp"

#include <fmt/format.h>

#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/internal/software_trigger.hpp"

namespace cugrab::app {

SoftwareTriggers::SoftwareTriggers(const GrabOptions& options, std::deque<CameraRun>& cameras)
    : period_(trigger_period(options)) {
  bool has_actions = false;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    has_actions = has_actions || wants_actions(options.cameras, i);
    const Camera& camera = cameras[i].camera();
    const bool is_asked_for =
        options.trigger_rate_hz || !values_for(options.cameras.triggers, i, cameras.size()).empty();
    if (is_asked_for && detail::waits_for_software_trigger(camera)) {
      triggered_.push_back(&cameras[i]);
    }
  }
  if (options.trigger_rate_hz && triggered_.empty() && !has_actions) {
    throw InputError(
        "--trigger-rate paces the software trigger. Add --trigger Software, or --trigger Action.");
  }
}

void SoftwareTriggers::start(detail::ThreadGroup& threads) {
  const detail::Clock::time_point first = detail::Clock::now() + std::chrono::milliseconds(10);
  for (CameraRun* camera : triggered_) {
    threads.add_background(
        [this, camera, first, &threads] { fire(camera->runner(), first, threads); });
  }
}

void SoftwareTriggers::fire(Runner& runner, detail::Clock::time_point first,
                            detail::ThreadGroup& threads) {
  bool has_fired = false;
  for (detail::Clock::time_point due = first; threads.sleep_until(due) && runner.is_running();
       due += ((detail::Clock::now() - due) / period_ + 1) * period_) {
    try {
      if (detail::trigger_if_present(runner.camera())) has_fired = true;
    } catch (const InputError& refusal) {
      if (!runner.is_running()) return;
      if (!has_fired && due > first + std::chrono::seconds(1)) throw;  // No frame would ever come.
      if (has_fired && !has_warned_.exchange(true)) {
        complain(fmt::format("warning: {} Lower --trigger-rate.", refusal.what()));
      }
    }
  }
}

}  // namespace cugrab::app
