#pragma once

#include <chrono>

#include "cugrab/internal/clock.hpp"
#include "description.hpp"

namespace cugrab::detail {

/// Simulates a camera's clock, which runs freely until PTP locks it. No PTP packets are sent: all
/// simulators follow one imagined master, which shows the host's time in TAI.
class SimulatedClock {
 public:
  static void describe(Description& description);

  void power_on(Clock::time_point time) noexcept { on_since_ = time; }
  /// Enables PTP, or latches the state or the timestamp, after `written` has changed.
  void follow(Registers& registers, Register written);

  /// Tells whether PTP has made the camera a locked slave or a master.
  [[nodiscard]] bool is_locked(const Registers& registers, Clock::time_point time) const;
  /// Returns what the clock shows at that time of the host's.
  [[nodiscard]] std::chrono::nanoseconds at(const Registers& registers,
                                            Clock::time_point time) const;
  /// Returns the host's time at which the clock shows `shown`.
  [[nodiscard]] Clock::time_point when(const Registers& registers,
                                       std::chrono::nanoseconds shown) const;

 private:
  Clock::time_point on_since_;
  std::optional<Clock::time_point> enabled_since_;
};

}  // namespace cugrab::detail
