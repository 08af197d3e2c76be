#include "cugrab/frame_matcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "clock_model.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/write_log.hpp"
#include "supervisor.hpp"

namespace cugrab {
namespace detail {

using std::chrono::nanoseconds;

class Matching {
 public:
  Matching(const std::vector<Acquisition*>& acquisitions, MatchOptions options)
      : options_(std::move(options)), inputs_(acquisitions.size()) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i].acquisition = acquisitions[i];
    // Such inputs have missed no frame at the start, and their arrival times may mean nothing.
    if (options_.by == MatchBy::count && !options_.synchronized_clocks &&
        std::all_of(inputs_.begin(), inputs_.end(), std::mem_fn(&Input::holds_its_supplier_up))) {
      agreeing_sets_ = sets_to_agree;
    }
  }

  WaitStatus wait_until(Clock::time_point deadline, std::vector<Frame>& set) {
    set.clear();
    while (true) {
      for (Input& input : inputs_) {
        const WaitStatus status = input.head ? WaitStatus::frame : advance(input, deadline);
        if (status == WaitStatus::end) std::for_each(inputs_.begin(), inputs_.end(), drop);
        if (status != WaitStatus::frame) return status;
      }
      if (!drop_stragglers()) break;
      if (Clock::now() >= deadline) return WaitStatus::timeout;
    }
    if (options_.by == MatchBy::count && !is_counting()) learn_counts();
    for (Input& input : inputs_) set.push_back(std::move(input.head));
    return WaitStatus::frame;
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
    ClockModel clock;
    std::uint64_t connection = 0;
    std::int64_t lead = 0;  ///< Its count is ahead of the first input's by this many frames.
    std::uint64_t unmatched = 0;
    std::optional<FrameInfo> first;

    [[nodiscard]] const CameraState& camera() const {
      return Internals::state(*acquisition).camera();
    }
    [[nodiscard]] bool holds_its_supplier_up() const {
      return camera().is_fed() && !camera().is_live();
    }
    [[nodiscard]] std::int64_t count() const {
      return static_cast<std::int64_t>(head.info().sequence);
    }
  };

  static void drop(Input& input) {
    if (input.head) ++input.unmatched;
    input.head.release();
  }

  WaitStatus advance(Input& input, Clock::time_point deadline) {
    WaitResult next = input.acquisition->wait_for(deadline - Clock::now());
    if (!next.frame) return next.status;
    input.head = std::move(next.frame);
    const FrameInfo& info = input.head.info();
    input.time = options_.synchronized_clocks ? info.camera_time : input.clock.host_time(info);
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
      return is_counting() ? input.count() - input.lead : input.time.count();
    };
    const std::int64_t slack = is_counting() ? 0 : options_.tolerance.count();
    std::int64_t newest = key(inputs_.front());
    for (const Input& input : inputs_) newest = std::max(newest, key(input));
    bool dropped = false;
    for (Input& input : inputs_) {
      if (newest - key(input) <= slack) continue;
      drop(input);
      dropped = true;
    }
    return dropped;
  }

  [[nodiscard]] bool is_counting() const { return agreeing_sets_ >= sets_to_agree; }

  void learn_counts() {
    for (Input& input : inputs_) {
      const std::int64_t lead = input.count() - inputs_.front().count();
      if (std::exchange(input.lead, lead) != lead) agreeing_sets_ = 0;
    }
    ++agreeing_sets_;
  }

  MatchOptions options_;
  std::vector<Input> inputs_;
  int agreeing_sets_ = 0;
  bool has_warned_of_pace_ = false;
};

}  // namespace detail

FrameMatcher::FrameMatcher(const std::vector<Acquisition*>& acquisitions,
                           const MatchOptions& options) {
  const std::set<Acquisition*> distinct(acquisitions.begin(), acquisitions.end());
  if (distinct.empty() || distinct.size() < acquisitions.size() || distinct.count(nullptr) > 0) {
    throw InputError("a FrameMatcher takes one or more acquisitions, each once, and no null.");
  }
  if (options.tolerance.count() < 0) throw InputError("a matcher's tolerance cannot be negative.");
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
