#include "action_triggers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/ptp.hpp"

namespace cugrab::app {
namespace {

using namespace std::chrono_literals;

const char* action_advice(ActionStatus status) {
  switch (status) {
    case ActionStatus::late:
      return "got an action after its time, and fired late. Raise --action-lead.";
    case ActionStatus::no_clock: return "drops its actions until PTP has locked its clock again.";
    case ActionStatus::queue_full:
      return "has dropped an action, because its queue is full. Lower --action-lead or "
             "--trigger-rate.";
    case ActionStatus::no_answer:
      return "does not acknowledge the action commands. It may be away, or a firewall may be "
             "dropping its answers.";
    default: return "has answered an action with an error. The action may have come too late.";
  }
}

}  // namespace

bool lock_clocks(const GrabOptions& options, std::deque<CameraRun>& cameras,
                 const Interrupt& interrupt) {
  if (!options.sync.ptp) return true;
  std::vector<Camera*> all;
  all.reserve(cameras.size());
  for (CameraRun& camera : cameras) all.push_back(&camera.camera());

  const detail::Clock::time_point start = detail::Clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(detail::Clock::now() - start).count();
  };
  std::string told;
  const auto show = [&](const std::vector<PtpState>& states) {
    std::string roles;
    for (const PtpState& state : states) {
      roles += (roles.empty() ? "" : ", ") + printable(state.status);
      if (state.status == "Slave" && !state.is_locked) roles += " (settling)";
    }
    if (std::exchange(told, roles) != roles) complain("PTP: " + roles);
    show_status(fmt::format("waiting for PTP: {:.0f} of at most {:g} s", seconds(),
                            options.sync.ptp_timeout_s));
    return !interrupt.requested();
  };
  if (!synchronize_clocks(all, {detail::from_seconds(options.sync.ptp_timeout_s), show})) {
    return false;
  }
  complain(fmt::format("PTP has synchronized the clocks after {:.1f} s.", seconds()));
  return true;
}

ActionTriggers::ActionTriggers(const GrabOptions& options, std::deque<CameraRun>& cameras)
    : period_(trigger_period(options)) {
  std::vector<Camera*> fired;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (!wants_actions(options.cameras, i)) continue;
    targets_.push_back({i, &cameras[i]});
    fired.push_back(&cameras[i].camera());
  }
  if (options.sync.action_lead_ms && fired.empty()) {
    throw InputError("--action-lead is for scheduled actions. Add --trigger Action.");
  }
  if (fired.empty()) return;
  if (options.sync.ptp) {
    // Some cameras queue very few actions, so the usual lead stays under one period if it can.
    lead_ = options.sync.action_lead_ms
                ? detail::from_seconds(*options.sync.action_lead_ms / 1e3)
                : std::clamp<detail::Clock::duration>(period_ / 2, 10ms, 50ms);
  }
  // Waiting for a camera that is away must not cost the others their next action.
  trigger_.emplace(fired, ActionOptions{std::nullopt, std::clamp<detail::Clock::duration>(
                                                          period_ / 2, 1ms, 100ms)});
}

void ActionTriggers::start(detail::ThreadGroup& threads) {
  if (trigger_) threads.add_background([this, &threads] { fire(threads); });
}

void ActionTriggers::fire(detail::ThreadGroup& threads) {
  std::chrono::nanoseconds time = lead_ ? trigger_->camera_time() + *lead_ : 0ns;
  detail::Clock::time_point due = detail::Clock::now();
  for (Target& target : targets_) target.last_answer = due;
  while (threads.sleep_until(due)) {
    if (lead_) {
      // The actions keep their even spacing, unless this thread or the clocks have strayed.
      const std::chrono::nanoseconds ideal = trigger_->camera_time() + *lead_;
      if (std::chrono::abs(time - ideal) > *lead_ / 2) time = ideal;
    }
    const std::vector<ActionStatus>& statuses = lead_ ? trigger_->fire_at(time) : trigger_->fire();
    for (std::size_t i = 0; i < targets_.size(); ++i) review(targets_[i], statuses[i]);
    const auto step = ((detail::Clock::now() - due) / period_ + 1) * period_;
    due += step;
    time += step;
  }
}

void ActionTriggers::review(Target& target, ActionStatus status) const {
  const detail::Clock::time_point now = detail::Clock::now();
  if (status != ActionStatus::no_answer) target.last_answer = now;
  // A single answer may just be slow, and the acquisition reports a camera that is lost.
  const bool is_news = status == ActionStatus::no_answer ? now - target.last_answer > 3s + period_
                                                         : status != ActionStatus::accepted;
  const unsigned bit = 1U << static_cast<unsigned>(status);
  if (!is_news || (target.reported & bit) != 0 || !target.camera->runner().is_running()) return;
  target.reported |= bit;
  complain(fmt::format("warning: camera {} ('{}') {}", target.index,
                       target.camera->camera().info().id, action_advice(status)));
}

}  // namespace cugrab::app
