#include "cugrab/frame_matcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "clock_model.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/matching.hpp"
#include "cugrab/internal/write_log.hpp"
#include "match_plan.hpp"
#include "supervisor.hpp"

namespace cugrab {
namespace detail {

using std::chrono::nanoseconds;

class Matching {
 public:
  Matching(const std::vector<Acquisition*>& acquisitions, MatchOptions options)
      : options_(std::move(options)), inputs_(acquisitions.size()) {
    std::vector<CameraState*> cameras;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      inputs_[i].acquisition = acquisitions[i];
      cameras.push_back(&inputs_[i].camera());
    }
    const MatchPlan plan = plan_matching(cameras, options_);
    if (!plan.warning.empty()) write_log(LogLevel::warning, plan.warning);
    counts_from_start_ = plan.counts_from_start;
    has_only_files_ = std::all_of(inputs_.begin(), inputs_.end(), std::mem_fn(&Input::is_file));
    start_together();
  }

  WaitStatus wait_until(Clock::time_point deadline, std::vector<Frame>& set) {
    set.clear();
    while (!has_ended_) {
      const WaitStatus status = fill_heads(deadline);
      if (status == WaitStatus::timeout) return status;
      has_ended_ = status == WaitStatus::end || !can_play_on();
      if (has_ended_) {
        warn_if_nothing_matched();
        break;
      }
      if (!drop_stragglers()) {
        if (options_.by == MatchBy::count && !is_counting()) learn_counts();
        for (Input& input : inputs_) set.push_back(std::move(input.head));
        has_made_set_ = true;
        has_clock_gone_back_ = false;
        return WaitStatus::frame;
      }
      if (Clock::now() >= deadline) return WaitStatus::timeout;
    }
    return drop_the_rest(deadline);
  }

  void pass_over_waiting() {
    for (Input& input : inputs_) {
      for (auto left = input.acquisition->counts().waiting; left > 0; --left) {
        drop(input);
        advance(input, Clock::now());
      }
    }
  }

  [[nodiscard]] std::uint64_t unmatched(std::size_t input) const {
    if (input < inputs_.size()) return inputs_[input].unmatched;
    throw InputError(fmt::format("a matcher of {} has no acquisition {}.", inputs_.size(), input));
  }

 private:
  static constexpr int sets_to_agree = 3;

  struct Input {
    Acquisition* acquisition = nullptr;
    Frame head;
    nanoseconds time{0};
    std::int64_t count = 0;
    std::uint64_t pass = 0;  ///< Only a file that loops gets beyond its first pass.
    ClockModel clock;
    std::uint64_t connection = 0;
    std::int64_t lead = 0;  ///< Its count is ahead of the first input's by this many frames.
    std::uint64_t unmatched = 0;
    std::optional<FrameInfo> first;

    [[nodiscard]] Supervisor& supervisor() const { return Internals::state(*acquisition); }
    [[nodiscard]] CameraState& camera() const { return supervisor().camera(); }
    [[nodiscard]] bool is_file() const { return !camera().is_live() && !camera().is_fed(); }
    [[nodiscard]] bool plays_once() const {
      return is_file() && !supervisor().until().duration && !supervisor().until().frame_count;
    }
  };

  /// Each camera gets a thread, because a camera may be slow to answer.
  void start_together() {
    std::vector<std::future<void>> starts;
    for (const Input& input : inputs_) {
      if (input.supervisor().has_started()) continue;
      starts.push_back(std::async(std::launch::async, &Acquisition::start, input.acquisition));
    }
    for (std::future<void>& start : starts) start.get();
  }

  WaitStatus fill_heads(Clock::time_point deadline) {
    for (Input& input : inputs_) {
      const WaitStatus status = input.head ? WaitStatus::frame : advance(input, deadline);
      if (status != WaitStatus::frame) return status;
    }
    return WaitStatus::frame;
  }

  [[nodiscard]] std::uint64_t newest_pass() const {
    std::uint64_t newest = 0;
    for (const Input& input : inputs_) newest = std::max(newest, input.pass);
    return newest;
  }

  /// Files loop together, and each pass gives the same sets. A pipe or a feed cannot follow them.
  bool can_play_on() {
    if (newest_pass() == pass_) return true;
    if (!has_only_files_ || !has_made_set_) return false;
    const auto is_behind = [&](const Input& input) { return input.pass == pass_; };
    if (std::any_of(inputs_.begin(), inputs_.end(), is_behind)) return true;
    ++pass_;
    agreeing_sets_ = 0;
    has_made_set_ = false;
    return true;
  }

  void warn_if_nothing_matched() const {
    const auto has_dropped = [](const Input& input) { return input.unmatched > 0; };
    if (!has_only_files_ || has_made_set_ || pass_ > 0 ||
        std::none_of(inputs_.begin(), inputs_.end(), has_dropped)) {
      return;
    }
    write_log(LogLevel::warning,
              "none of the files' frames match. Use the tolerance and the clocks of the run that "
              "was recorded.");
  }

  /// Counts what is left of the longer files, which could otherwise go unnoticed.
  WaitStatus drop_the_rest(Clock::time_point deadline) {
    for (Input& input : inputs_) {
      for (drop(input); has_only_files_ && input.plays_once(); drop(input)) {
        const WaitStatus status = advance(input, deadline);
        if (status == WaitStatus::end) break;
        if (status == WaitStatus::timeout || Clock::now() >= deadline) return WaitStatus::timeout;
      }
    }
    return WaitStatus::end;
  }

  static void drop(Input& input) {
    if (input.head) ++input.unmatched;
    input.head.release();
  }

  WaitStatus advance(Input& input, Clock::time_point deadline) {
    WaitResult next = input.acquisition->wait_for(deadline - Clock::now());
    if (!next.frame) return next.status;
    input.head = std::move(next.frame);
    FrameInfo info = input.head.info();
    const std::optional<PlayedPosition>& played =
        input.supervisor().session().pool().contents(info.flow_set).played;
    if (played) {
      if (std::exchange(input.pass, played->pass) != played->pass) input.clock = {};
      info.sequence = played->sequence;
      info.arrival = played->arrival.value_or(info.arrival);
    }
    input.count = static_cast<std::int64_t>(info.sequence);
    const nanoseconds before = std::exchange(
        input.time, options_.synchronized_clocks ? info.camera_time : input.clock.host_time(info));
    has_clock_gone_back_ |= options_.synchronized_clocks && !played && input.time < before;
    if (!options_.synchronized_clocks && !is_counting()) check_pace(input, info);
    if (std::exchange(input.connection, info.connection) != info.connection) agreeing_sets_ = 0;
    if (options_.on_frame)
      options_.on_frame(static_cast<std::size_t>(&input - inputs_.data()), input.head);
    return WaitStatus::frame;
  }

  /// A clock can be learnt only from frames that arrive as they are taken.
  void check_pace(Input& input, const FrameInfo& info) {
    constexpr std::chrono::milliseconds jitter(100);
    if (has_warned_of_pace_ || !input.camera().is_fed()) return;
    if (!input.first) input.first = info;
    const nanoseconds by_host = info.arrival - input.first->arrival;
    if (info.camera_time - input.first->camera_time < 2 * by_host + jitter) return;
    has_warned_of_pace_ = true;
    write_log(LogLevel::warning,
              fmt::format("the frames of camera '{}' arrive faster than their timestamps advance, "
                          "so they may be mismatched. Set synchronized_clocks, or match by count.",
                          input.camera().info().id));
  }

  /// A frame that is older than another input's oldest can have no partner there any more.
  bool drop_stragglers() {
    const auto key = [&](const Input& input) {
      return is_counting() ? input.count - input.lead : input.time.count();
    };
    const std::int64_t slack = is_counting() ? 0 : options_.tolerance.count();
    const std::uint64_t pass = newest_pass();
    std::int64_t newest = std::numeric_limits<std::int64_t>::min();
    for (const Input& input : inputs_) {
      if (input.pass == pass) newest = std::max(newest, key(input));
    }
    const auto is_straggler = [&](const Input& input) { return newest - key(input) > slack; };
    if (has_clock_gone_back_ && std::any_of(inputs_.begin(), inputs_.end(), is_straggler)) {
      // A frame from before the clock went back would look newer than all that follow it.
      drop(*std::min_element(inputs_.begin(), inputs_.end(), [](const Input& a, const Input& b) {
        return a.head.info().arrival < b.head.info().arrival;
      }));
      return true;
    }
    bool dropped = false;
    for (Input& input : inputs_) {
      if (input.pass == pass && (pass > pass_ || !is_straggler(input))) continue;
      drop(input);
      dropped = true;
    }
    return dropped;
  }

  [[nodiscard]] bool is_counting() const {
    return counts_from_start_ || agreeing_sets_ >= sets_to_agree;
  }

  void learn_counts() {
    for (Input& input : inputs_) {
      const std::int64_t lead = input.count - inputs_.front().count;
      if (std::exchange(input.lead, lead) != lead) agreeing_sets_ = 0;
    }
    ++agreeing_sets_;
  }

  MatchOptions options_;
  std::vector<Input> inputs_;
  int agreeing_sets_ = 0;
  bool counts_from_start_ = false;
  bool has_only_files_ = false;
  std::uint64_t pass_ = 0;     ///< Every input has reached this pass.
  bool has_made_set_ = false;  ///< This is for the present pass.
  bool has_ended_ = false;
  bool has_clock_gone_back_ = false;  ///< This is since the last set.
  bool has_warned_of_pace_ = false;
};

void pass_over_waiting(FrameMatcher& matcher) { Internals::state(matcher).pass_over_waiting(); }

}  // namespace detail

FrameMatcher::FrameMatcher(const std::vector<Acquisition*>& acquisitions,
                           const MatchOptions& options) {
  const std::set<Acquisition*> distinct(acquisitions.begin(), acquisitions.end());
  if (distinct.empty() || distinct.size() < acquisitions.size() || distinct.count(nullptr) > 0) {
    throw InputError("a FrameMatcher takes one or more acquisitions, each once, and no null.");
  }
  matching_ = std::make_unique<detail::Matching>(acquisitions, options);
}

FrameMatcher::FrameMatcher(FrameMatcher&& other) noexcept = default;
FrameMatcher& FrameMatcher::operator=(FrameMatcher&& other) noexcept = default;
FrameMatcher::~FrameMatcher() = default;

bool FrameMatcher::next(std::vector<Frame>& set) {
  return wait_for(std::chrono::nanoseconds::max(), set) == WaitStatus::frame;
}

WaitStatus FrameMatcher::wait_for(std::chrono::nanoseconds timeout, std::vector<Frame>& set) {
  return matching_->wait_until(detail::from_now(timeout), set);
}

std::uint64_t FrameMatcher::unmatched(std::size_t acquisition) const {
  return matching_->unmatched(acquisition);
}

}  // namespace cugrab
