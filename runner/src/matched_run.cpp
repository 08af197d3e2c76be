#include "matched_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <thread>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/matching.hpp"

namespace cugrab::detail {

MatchedRun::MatchedRun(std::vector<RunnerState*> runners, const Until& until, MatchOptions options)
    : runners_(std::move(runners)),
      until_(until),
      options_(std::move(options)),
      acquisitions_(runners_.size()),
      passed_over_(runners_.size()) {
  if (runners_.size() < 2) throw InputError("matching needs several cameras.");
  std::vector<const Camera*> cameras;
  cameras.reserve(runners_.size());
  for (RunnerState* runner : runners_) cameras.push_back(&runner->camera());
  require_matchable(cameras, options_);
}

void MatchedRun::await_others(ThreadGroup& threads) {
  constexpr std::chrono::milliseconds cancel_check(10);
  std::unique_lock lock(mutex_);
  if (++opened_ == runners_.size()) return all_opened_.notify_all();
  while (opened_ < runners_.size() && !threads.is_cancelled()) {
    all_opened_.wait_for(lock, cancel_check);
  }
}

void MatchedRun::run(std::size_t index, ThreadGroup& threads) {
  // The limit on frames counts sets, so an acquisition gets only a limit on time. Files need such a
  // limit in order to loop.
  Until own{std::nullopt, until_.duration};
  if (until_.frame_count && !own.duration) own.duration = std::chrono::nanoseconds::max();
  acquisitions_[index] = &runners_[index]->start(own, [&] { await_others(threads); });
  ++started_;
  // If another camera is slow to obey, this camera's pool must not fill up meanwhile.
  const Clock::time_point patient_until = from_now(std::chrono::milliseconds(20));
  while (started_ < runners_.size() && !threads.is_cancelled()) {
    constexpr std::chrono::milliseconds moment(1);
    if (!runners_[index]->camera().is_live() || Clock::now() < patient_until) {
      std::this_thread::sleep_for(moment);
    } else if (pass_over(index, moment) == WaitStatus::end) {
      return;
    }
    runners_[index]->set_unmatched(passed_over_[index]);
  }
  if (++ready_ == runners_.size()) match();
}

WaitStatus MatchedRun::pass_over(std::size_t index, Clock::duration timeout) {
  const WaitResult next = acquisitions_[index]->wait_for(timeout);
  if (next.frame) {
    runners_[index]->record(next.frame);
    if (options_.on_frame) options_.on_frame(index, next.frame);
    ++passed_over_[index];
  }
  return next.status;
}

void MatchedRun::match() {
  MatchOptions options = options_;
  options.on_frame = [this](std::size_t i, const Frame& frame) {
    runners_[i]->record(frame);
    if (options_.on_frame) options_.on_frame(i, frame);
  };
  FrameMatcher matcher(acquisitions_, options);
  std::vector<Frame> set;
  std::uint64_t sets = 0;
  for (WaitStatus status{}; status != WaitStatus::end && sets != until_.frame_count;) {
    status = matcher.wait_for(std::chrono::milliseconds(20), set);
    // While a camera is away, the pools of the remaining cameras would otherwise fill up.
    if (status == WaitStatus::timeout &&
        !std::all_of(runners_.begin(), runners_.end(), std::mem_fn(&RunnerState::is_connected))) {
      pass_over_waiting(matcher);
    }
    for (std::size_t i = 0; i < set.size(); ++i) runners_[i]->submit(std::move(set[i]));
    for (std::size_t i = 0; i < set.size(); ++i) runners_[i]->complete();
    sets += set.empty() ? 0 : 1;
    for (std::size_t i = 0; i < runners_.size(); ++i) {
      runners_[i]->set_unmatched(passed_over_[i] + matcher.unmatched(i));
    }
  }
}

}  // namespace cugrab::detail
