#include "cugrab/frame_matcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "clock.hpp"
#include "cugrab/error.hpp"

namespace cugrab {
namespace detail {
namespace {

using std::chrono::nanoseconds;

/// Turns a camera's time into the host's. A frame can be late but never early, so the smallest
/// difference between its arrival and its timestamp is the best guess at the clocks' offset. That
/// guess is let rise faster than any quartz drifts, and the next prompt frame pulls it back.
class ClockModel {
 public:
  nanoseconds host_time(const FrameInfo& frame) {
    constexpr int rise_one_in = 1000;
    const nanoseconds difference = frame.arrival.time_since_epoch() - frame.camera_time;
    const bool continues =
        last_ && last_->connection == frame.connection && last_->camera_time < frame.camera_time;
    offset_ = continues
                  ? std::min(difference, offset_ + (frame.arrival - last_->arrival) / rise_one_in)
                  : difference;
    last_ = frame;
    return frame.camera_time + offset_;
  }

 private:
  std::optional<FrameInfo> last_;
  nanoseconds offset_{0};
};

}  // namespace

class Matching {
 public:
  Matching(const std::vector<Acquisition*>& acquisitions, MatchOptions options)
      : options_(std::move(options)), lanes_(acquisitions.size()) {
    for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i].acquisition = acquisitions[i];
  }

  WaitStatus wait_until(Clock::time_point deadline, std::vector<Frame>& set) {
    set.clear();
    while (true) {
      for (Lane& lane : lanes_) {
        const WaitStatus status = lane.head ? WaitStatus::frame : advance(lane, deadline);
        if (status == WaitStatus::end) std::for_each(lanes_.begin(), lanes_.end(), drop);
        if (status != WaitStatus::frame) return status;
      }
      if (!drop_stragglers()) break;
      if (Clock::now() >= deadline) return WaitStatus::timeout;
    }
    if (options_.by == MatchBy::count && !is_counting()) learn_counts();
    for (Lane& lane : lanes_) set.push_back(std::move(lane.head));
    return WaitStatus::frame;
  }

  [[nodiscard]] std::uint64_t unmatched(std::size_t lane) const {
    if (lane < lanes_.size()) return lanes_[lane].unmatched;
    throw InputError(fmt::format("a matcher of {} has no acquisition {}.", lanes_.size(), lane));
  }

 private:
  struct Lane {
    Acquisition* acquisition = nullptr;
    Frame head;
    nanoseconds time{0};
    ClockModel clock;
    std::uint64_t connection = 0;
    std::int64_t lead = 0;  ///< By how many frames its count is ahead of the first lane's.
    std::uint64_t unmatched = 0;

    [[nodiscard]] std::int64_t count() const {
      return static_cast<std::int64_t>(head.info().sequence);
    }
  };

  static void drop(Lane& lane) {
    if (lane.head) ++lane.unmatched;
    lane.head.release();
  }

  WaitStatus advance(Lane& lane, Clock::time_point deadline) {
    WaitResult next = lane.acquisition->wait_for(deadline - Clock::now());
    if (!next.frame) return next.status;
    lane.head = std::move(next.frame);
    const FrameInfo& info = lane.head.info();
    lane.time = options_.synchronized_clocks ? info.camera_time : lane.clock.host_time(info);
    if (std::exchange(lane.connection, info.connection) != info.connection) agreeing_sets_ = 0;
    if (options_.on_frame)
      options_.on_frame(static_cast<std::size_t>(&lane - lanes_.data()), lane.head);
    return WaitStatus::frame;
  }

  /// A frame that is older than another lane's oldest can have no partner there any more.
  bool drop_stragglers() {
    const auto key = [&](const Lane& lane) {
      return is_counting() ? lane.count() - lane.lead : lane.time.count();
    };
    const std::int64_t slack = is_counting() ? 0 : options_.tolerance.count();
    std::int64_t newest = key(lanes_.front());
    for (const Lane& lane : lanes_) newest = std::max(newest, key(lane));
    bool dropped = false;
    for (Lane& lane : lanes_) {
      if (newest - key(lane) <= slack) continue;
      drop(lane);
      dropped = true;
    }
    return dropped;
  }

  [[nodiscard]] bool is_counting() const { return agreeing_sets_ >= 3; }

  void learn_counts() {
    for (Lane& lane : lanes_) {
      const std::int64_t lead = lane.count() - lanes_.front().count();
      if (std::exchange(lane.lead, lead) != lead) agreeing_sets_ = 0;
    }
    ++agreeing_sets_;
  }

  MatchOptions options_;
  std::vector<Lane> lanes_;
  int agreeing_sets_ = 0;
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
