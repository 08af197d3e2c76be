#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace cugrab::detail {

/// Turns a driver's sequence numbers, which have 32 bits and may restart, into ids that only rise.
///
/// Some drivers number only the buffers that they fill, so their losses leave no gap. The
/// timestamps show such a loss, but cannot count it: a longer exposure or a late trigger looks the
/// same.
class DriverNumbering {
 public:
  struct Numbered {
    std::uint64_t id = 0;
    bool follows_uncounted_gap = false;
  };

  /// `period` is the time from frame to frame by the camera's settings, if that is known. With
  /// `hides_losses`, the driver is known not to number the frames that it loses.
  DriverNumbering(std::optional<std::chrono::nanoseconds> period, bool hides_losses)
      : hides_losses_(hides_losses), last_interval_(period), shortest_interval_(period) {}

  /// `had_no_buffer` says that the driver was left without a buffer after the frame before.
  [[nodiscard]] Numbered add(std::uint32_t sequence, std::chrono::nanoseconds time,
                             bool had_no_buffer) noexcept {
    const std::uint32_t step = sequence - sequence_;
    const std::chrono::nanoseconds interval = time - time_;
    sequence_ = sequence;
    time_ = time;
    if (!id_) return {*(id_ = sequence)};
    if (step > INT32_MAX) return {++*id_, true};
    if (step > 1) return {*id_ += step};

    const auto exceeds = [&](const std::optional<std::chrono::nanoseconds>& usual) {
      return usual && 2 * interval > 3 * *usual;
    };
    const bool is_late = (hides_losses_ && exceeds(last_interval_)) ||
                         (had_no_buffer && exceeds(shortest_interval_));
    if (interval.count() > 0) {
      last_interval_ = interval;
      if (!shortest_interval_ || interval < *shortest_interval_) shortest_interval_ = interval;
    }
    return {++*id_, is_late};
  }

 private:
  bool hides_losses_;
  std::optional<std::uint64_t> id_;
  std::uint32_t sequence_ = 0;
  std::chrono::nanoseconds time_{0};
  std::optional<std::chrono::nanoseconds> last_interval_;
  std::optional<std::chrono::nanoseconds> shortest_interval_;
};

}  // namespace cugrab::detail
