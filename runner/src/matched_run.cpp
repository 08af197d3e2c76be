#include "matched_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <thread>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

MatchedRun::MatchedRun(std::vector<RunnerState*> runners, const Until& until, MatchOptions options)
    : runners_(std::move(runners)),
      until_(until),
      options_(std::move(options)),
      acquisitions_(runners_.size()),
      passed_over_(runners_.size()) {
  if (runners_.size() < 2) throw InputError("matching needs several cameras.");
  for (RunnerState* runner : runners_) {
    if (runner->camera().is_live()) continue;
    bool is_fed = false;
    with_source(runner->camera(), [&](const Source& source) { is_fed = source.is_fed(); });
    if (is_fed) continue;
    throw InputError(fmt::format("matching needs live cameras, and '{}' has no clock.",
                                 runner->camera().info().id));
  }
}

void MatchedRun::run(std::size_t index, ThreadGroup& threads) {
  // The limit on frames counts sets, so the acquisitions get only the limit on time.
  acquisitions_[index] = &runners_[index]->start({std::nullopt, until_.duration});
  ++started_;
  // Until the last camera has started, the other cameras' frames can have no partners.
  while (started_ < runners_.size() && !threads.is_cancelled()) {
    constexpr std::chrono::milliseconds moment(1);
    if (!runners_[index]->camera().is_live()) {
      std::this_thread::sleep_for(moment);  // Its frames can wait for their partners.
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

void MatchedRun::pass_over_waiting() {
  for (std::size_t i = 0; i < runners_.size(); ++i) {
    for (auto left = acquisitions_[i]->counts().waiting; left > 0; --left) pass_over(i, {});
  }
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
      pass_over_waiting();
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
