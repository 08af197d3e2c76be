#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "cugrab/acquisition.hpp"

namespace cugrab {

namespace detail {
class Matching;
}

enum class MatchBy {
  /// The cameras' timestamps. Each clock's offset and drift are learnt from its frames' arrivals.
  time,
  /// The frames that each camera has taken, lost ones included. At the start and after a
  /// reconnection, time decides until three sets in a row agree on how the counts line up.
  count,
};

struct MatchOptions {
  MatchBy by = MatchBy::time;
  /// How far apart a set's frames may be. Keep it under half the period, and above the difference
  /// between the cameras' exposure and transfer times.
  std::chrono::nanoseconds tolerance = std::chrono::milliseconds(5);
  /// The cameras share a clock, as with PTP, so their timestamps are compared as they are.
  bool synchronized_clocks = false;
  /// Sees every frame as the matcher takes it, with or without a partner: the place to record. It
  /// runs on the caller's thread, to which its exceptions go.
  std::function<void(std::size_t acquisition, const Frame&)> on_frame{};
};

/// Takes frames from several acquisitions, and gives them out in sets that show the same moment.
/// A frame that lacks a partner is released and counted. For one thread at a time.
class FrameMatcher {
 public:
  /// The acquisitions must outlive the matcher, stay where they are, and have no other consumer.
  explicit FrameMatcher(const std::vector<Acquisition*>& acquisitions,
                        const MatchOptions& options = {});

  FrameMatcher(FrameMatcher&& other) noexcept;
  FrameMatcher& operator=(FrameMatcher&& other) noexcept;
  FrameMatcher(const FrameMatcher&) = delete;
  FrameMatcher& operator=(const FrameMatcher&) = delete;
  ~FrameMatcher();

  /// Releases what `set` holds, and blocks to fill it with one frame from each acquisition, in
  /// their order. False once any of them has ended. Throws what they throw.
  [[nodiscard]] bool next(std::vector<Frame>& set);
  /// Like `next()`, but gives up after `timeout`, leaving `set` empty.
  [[nodiscard]] WaitStatus wait_for(std::chrono::nanoseconds timeout, std::vector<Frame>& set);

  /// The frames of one acquisition that were taken and went into no set.
  [[nodiscard]] std::uint64_t unmatched(std::size_t acquisition) const;

 private:
  std::unique_ptr<detail::Matching> matching_;
};

}  // namespace cugrab
