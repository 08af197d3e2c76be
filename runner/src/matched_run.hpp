#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "cugrab/frame_matcher.hpp"
#include "cugrab/internal/runner_state.hpp"
#include "cugrab/internal/thread_group.hpp"

namespace cugrab::detail {

/// Feeds several runners with matched sets of frames.
class MatchedRun : Immovable {
 public:
  /// Throws `InputError` unless there are several cameras, which the options can match.
  MatchedRun(std::vector<RunnerState*> runners, const Until& until, MatchOptions options);

  /// Starts one camera, at the same moment as the others. Call it for each runner on a thread of
  /// the group. The last thread to be ready does the matching, and the other threads return.
  void run(std::size_t index, ThreadGroup& threads);

 private:
  /// Returns when every camera is ready to start, or when one has failed.
  void await_others(ThreadGroup& threads);
  /// Takes a frame that can have no partner, only to record it.
  WaitStatus pass_over(std::size_t index, Clock::duration timeout);
  void match();

  std::vector<RunnerState*> runners_;
  Until until_;
  MatchOptions options_;
  std::vector<Acquisition*> acquisitions_;
  std::vector<std::uint64_t> passed_over_;
  std::mutex mutex_;
  std::condition_variable all_opened_;
  std::size_t opened_ = 0;
  std::atomic<std::size_t> started_{0};
  std::atomic<std::size_t> ready_{0};
};

}  // namespace cugrab::detail
