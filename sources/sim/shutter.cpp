#include "shutter.hpp"

#include <algorithm>

namespace cugrab::detail {
namespace {

bool is_triggered(const Registers& registers) {
  return registers.get<bool>(Register::trigger_mode);
}

Clock::duration exposure_time(const Registers& registers) {
  const double microseconds = registers.real(Register::exposure_us);
  return from_seconds(microseconds > normal_exposure_us ? microseconds / 1e6 : 0);
}

/// Returns 0 for a rate of 0.
Clock::duration period_of(double rate_hz) {
  constexpr double slowest_hz = 0.001;
  return from_seconds(rate_hz > 0 ? 1 / std::max(rate_hz, slowest_hz) : 0);
}

Clock::duration free_period(const Registers& registers) {
  return std::max(period_of(registers.real(Register::frame_rate)), exposure_time(registers));
}

}  // namespace

bool Shutter::pulse(Clock::time_point time) noexcept {
  if (pulses_given_ - pulses_used_ == queue_size) return false;
  std::uint64_t place = pulses_given_++;
  for (; place > pulses_used_ && pulses_[(place - 1) % queue_size] > time; --place) {
    pulses_[place % queue_size] = pulses_[(place - 1) % queue_size];
  }
  pulses_[place % queue_size] = time;
  return true;
}

std::optional<Shutter::Exposure> Shutter::next(const Registers& registers) const {
  const Clock::time_point free = last_ ? *last_ + free_period(registers) : start_;
  const std::optional<Clock::time_point> begin =
      is_triggered(registers) ? next_trigger(registers) : free;
  if (!begin) return std::nullopt;
  return Exposure{*begin, *begin + exposure_time(registers)};
}

std::optional<Clock::time_point> Shutter::next_trigger(const Registers& registers) const {
  if (pulses_used_ < pulses_given_) return pulses_[pulses_used_ % pulses_.size()];
  const Clock::duration period = period_of(registers.real(Register::line_rate));
  const auto source = registers.get<TriggerSource>(Register::trigger_source);
  if (source == TriggerSource::software || source == TriggerSource::action || period.count() == 0) {
    return std::nullopt;
  }
  // The line pulses at multiples of its period on the host's clock, which every simulator shares.
  const Clock::time_point idle = last_ ? *last_ + exposure_time(registers) : start_;
  return Clock::time_point((idle.time_since_epoch() / period + 1) * period);
}

Clock::time_point Shutter::take(const Registers& registers, Clock::time_point now) {
  const Exposure exposure = *next(registers);
  const bool is_late = !is_triggered(registers) && now > exposure.end + free_period(registers);
  if (is_triggered(registers) && pulses_used_ < pulses_given_) ++pulses_used_;
  last_ = is_late ? now - exposure_time(registers) : exposure.begin;
  return *last_;
}

std::uint64_t Shutter::skip_until(const Registers& registers, Clock::time_point time) {
  std::uint64_t skipped = 0;
  for (auto exposure = next(registers); exposure && exposure->end < time;
       exposure = next(registers)) {
    // Without a trigger, there may be millions of frames to skip.
    const Clock::duration period = std::max(free_period(registers), Clock::duration(1));
    const auto further = is_triggered(registers) ? 0 : (time - exposure->end) / period;
    last_ = take(registers, exposure->end) + further * period;
    skipped += static_cast<std::uint64_t>(further) + 1;
  }
  return skipped;
}

}  // namespace cugrab::detail
