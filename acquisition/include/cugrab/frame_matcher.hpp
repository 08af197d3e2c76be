#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "cugrab/detail/internals.hpp"

namespace cugrab {

namespace detail {
class Matching;
}

enum class MatchBy {
  /// Pairs frames by their timestamps. Each clock's offset and drift are learnt from the frames'
  /// arrival times. A recording gives the times of the run that was recorded.
  time,
  /// Pairs the Nth frame of each camera. Lost frames still count. At the start and after a
  /// reconnection, timestamps decide until three sets in a row agree on how the counts line up.
  /// Folders, videos and pipes are paired from their first frames. So are feeds that all wait,
  /// unless they share a clock.
  count,
};

struct MatchOptions {
  MatchBy by = MatchBy::time;
  /// This is how far apart in time a set's frames may be. Keep it under half the frame period, and
  /// above the difference between the cameras' exposure and transfer times.
  std::chrono::nanoseconds tolerance = std::chrono::milliseconds(5);
  /// Set this if the cameras share a clock, as with PTP. Their timestamps are then compared as they
  /// are.
  bool synchronized_clocks = false;
  /// The matcher calls this with every frame that it takes, with or without a partner, so this is
  /// the place to record. It runs on the caller's thread, and its exceptions reach the caller.
  std::function<void(std::size_t acquisition, const Frame&)> on_frame{};
};

/// Takes frames from several acquisitions, and gives them out in sets that show the same moment. A
/// frame that lacks a partner is released and counted. Only one thread may use a matcher at a time.
class FrameMatcher {
 public:
  /// The acquisitions must outlive the matcher, must not be moved, and must have no other consumer.
  /// The constructor starts those with `AcquisitionOptions::start_later`, all at once. It throws
  /// `InputError` if the sets could not be right, as for a folder by time, or a file with a camera.
  explicit FrameMatcher(const std::vector<Acquisition*>& acquisitions,
                        const MatchOptions& options = {});

  FrameMatcher(FrameMatcher&& other) noexcept;
  FrameMatcher& operator=(FrameMatcher&& other) noexcept;
  FrameMatcher(const FrameMatcher&) = delete;
  FrameMatcher& operator=(const FrameMatcher&) = delete;
  ~FrameMatcher();

  /// Releases what `set` holds, and blocks to fill it with one frame from each acquisition, in
  /// their order. Returns false once any acquisition has ended, and throws what the acquisitions
  /// throw.
  [[nodiscard]] bool next(std::vector<Frame>& set);
  /// Does what `next()` does, but gives up after `timeout`, and then leaves `set` empty.
  [[nodiscard]] WaitStatus wait_for(std::chrono::nanoseconds timeout, std::vector<Frame>& set);

  /// Counts the frames of one acquisition that were taken and went into no set.
  [[nodiscard]] std::uint64_t unmatched(std::size_t acquisition) const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] detail::Matching& state() const noexcept { return *matching_; }

  std::unique_ptr<detail::Matching> matching_;
};

}  // namespace cugrab
