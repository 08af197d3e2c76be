#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cugrab/internal/clock.hpp"
#include "registers.hpp"

namespace cugrab::detail {

/// An exposure up to this takes no time, so that any frame rate can be had at normal brightness.
constexpr double normal_exposure_us = 10'000;

/// Decides when a simulated camera takes its frames, by its frame rate or its triggers.
class Shutter {
 public:
  struct Exposure {
    Clock::time_point begin;
    Clock::time_point end;
  };

  explicit Shutter(Clock::time_point start = {}) : start_(start) {}

  static constexpr std::size_t queue_size = 256;

  /// Adds a pulse, whose time may lie ahead. Returns false, and ignores it, if the queue is full.
  bool pulse(Clock::time_point time) noexcept;

  /// Returns the next frame's exposure, which may lie in the past. It is empty while no trigger has
  /// come.
  [[nodiscard]] std::optional<Exposure> next(const Registers& registers) const;

  /// Moves past the frame of `next()`, and returns the time at which it counts as taken. Without a
  /// trigger, a camera that has fallen behind runs slower, and does not catch up.
  Clock::time_point take(const Registers& registers, Clock::time_point now);

  /// Skips the frames that end before `time`, and returns their number.
  std::uint64_t skip_until(const Registers& registers, Clock::time_point time);

 private:
  [[nodiscard]] std::optional<Clock::time_point> next_trigger(const Registers& registers) const;

  Clock::time_point start_;
  std::optional<Clock::time_point> last_;
  std::array<Clock::time_point, queue_size> pulses_{};
  std::uint64_t pulses_given_ = 0;
  std::uint64_t pulses_used_ = 0;
};

}  // namespace cugrab::detail
