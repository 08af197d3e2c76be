// This file has the part of RunnerState that changes a running camera's size or format.

#include <algorithm>
#include <thread>
#include <utility>

#include "cugrab/internal/acquisition_counts.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/runner_state.hpp"

namespace cugrab::detail {
namespace {

/// Returns what is left of a run's limits, or nothing if the run has reached one of them.
std::optional<Until> limits_left(Until until, const RunReport& report) {
  if (until.frame_count)
    *until.frame_count -= std::min(*until.frame_count, report.frames.delivered);
  if (until.duration) *until.duration -= Clock::now() - *report.start;
  if (until.frame_count == 0U || (until.duration && until.duration->count() <= 0)) return {};
  return until;
}

}  // namespace

void RunnerState::stream(const Until& until) {
  {
    const std::lock_guard lock(mutex_);
    can_restart_ = true;
  }
  for (Acquisition* next = &start(until); next != nullptr; next = restart_if_asked(until)) {
    process(*next);
  }
}

void RunnerState::restart_with(CameraChange change) {
  if (recording_ || switched_recording_.status().is_on) {
    throw InputError("a recording keeps one size and pixel format. Change them before you record.");
  }
  std::unique_lock lock(mutex_);
  const auto is_settled = [&] { return end_ || (acquisition_ && !restart_); };
  if (!settled_.wait_for(lock, std::chrono::seconds(10), is_settled) || end_ || is_stopped_ ||
      !report_.is_connected) {
    throw CameraError("the camera is not streaming, so it cannot be restarted.");
  }
  if (!can_restart_) {
    throw InputError(
        "matched cameras start together, so one cannot restart alone. Set its size and pixel "
        "format before the run.");
  }
  std::future<void> done = restart_.emplace(Restart{std::move(change), {}}).done.get_future();
  acquisition_->finish();
  lock.unlock();
  done.get();
}

std::optional<ImageSpec> RunnerState::changed_spec() {
  const std::lock_guard lock(mutex_);
  return changed_spec_;
}

Acquisition* RunnerState::restart_if_asked(const Until& until) {
  std::unique_lock lock(mutex_);
  if (!restart_ || is_stopped_) return nullptr;
  count_frames(report_);
  const std::optional<Until> left = limits_left(until, report_);
  if (!left) return nullptr;
  before_restart_ = report_;
  std::optional<Acquisition> ended = std::exchange(acquisition_, std::nullopt);
  lock.unlock();
  ended.reset();
  pool_.reset();  // A V4L2 driver refuses a new format while its buffers are in use.

  Acquisition* next = nullptr;
  const std::exception_ptr refusal = failure_of([&] {
    restart_->change.apply();
    next = &start_again(*left);
  });
  if (refusal) next = start_as_before(until);
  lock.lock();
  refusal ? restart_->done.set_exception(refusal) : restart_->done.set_value();
  restart_.reset();
  settled_.notify_all();
  return next;
}

Acquisition& RunnerState::start_again(const Until& until) {
  const ImageSpec spec = camera_.spec();
  plan(spec);
  allocate();
  Acquisition& acquisition = start(until);
  const std::lock_guard lock(mutex_);
  changed_spec_ = spec;
  report_.is_connected = true;
  return acquisition;
}

Acquisition* RunnerState::start_as_before(const Until& until) {
  while (true) {
    std::unique_lock lock(mutex_);
    const std::optional<Until> left = limits_left(until, report_);
    if (!left || is_stopped_) return nullptr;
    lock.unlock();
    try {
      pool_.reset();
      restart_->change.undo();
      return &start_again(*left);
    } catch (const CameraError& error) {
      // No acquisition is there to wait for a camera that has vanished just now.
      if (!options_.acquisition.reconnect) throw;
      if (is_connected()) on_event({CameraEvent::Kind::disconnected, error.what()});
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

void RunnerState::count_frames(RunReport& report) const {
  copy_counts(*acquisition_, report);
  const auto add = [](auto& sum, const auto& earlier, auto... members) {
    ((sum.*members += earlier.*members), ...);
  };
  using Frames = FrameCounts;
  using Packets = PacketCounts;
  add(report.frames, before_restart_.frames, &Frames::sent, &Frames::delivered, &Frames::lost,
      &Frames::incomplete, &Frames::skipped, &Frames::reconnects);
  add(report.packets, before_restart_.packets, &Packets::received, &Packets::resent,
      &Packets::missing, &Packets::overflowed, &Packets::rejected, &Packets::unused);
  report.uncounted_gaps += before_restart_.uncounted_gaps;
}

}  // namespace cugrab::detail
