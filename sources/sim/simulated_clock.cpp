#include "simulated_clock.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

enum class PtpMaster { external, own_clock, none };
enum class PtpStatus { disabled, listening, slave, master };

std::chrono::nanoseconds master_time(Clock::time_point time) {
  constexpr auto tai_ahead_of_utc = 37s;
  static const std::chrono::nanoseconds origin =
      std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  return origin + tai_ahead_of_utc + time.time_since_epoch();
}

Clock::duration drift_over(const Registers& registers, Clock::duration time) {
  return from_seconds(std::chrono::duration<double>(time).count() *
                      registers.real(Register::clock_drift_ppm) / 1e6);
}

}  // namespace

void SimulatedClock::describe(Description& description) {
  Description& d = description;
  d.begin_category("PtpControl");
  d.add_switch({"PtpEnable", "Synchronizes the clock."}, Register::ptp_enable);
  d.add_command({"PtpDataSetLatch", "Updates the three readings below."}, Register::ptp_latch);
  d.add_choice_reading({"PtpStatus", "The camera's role."}, Register::ptp_status,
                       Description::numbered({"Disabled", "Listening", "Slave", "Master"}));
  d.add_choice_reading({"PtpServoStatus", "Whether the clock has settled."}, Register::ptp_servo,
                       Description::numbered({"Unknown", "Locked"}));
  d.add_reading({"PtpOffsetFromMaster", "How far the clock is ahead of its master's."},
                Register::ptp_offset, "ns");
  d.add_command({"TimestampLatch", "Updates TimestampLatchValue."}, Register::timestamp_latch);
  d.add_reading({"TimestampLatchValue", "What the clock showed."}, Register::timestamp, "ns");
  d.add_real({"SimPtpLockTime", "How long PTP takes to lock."}, Register::ptp_lock_time_s,
             {0.2, 0, 1e6, "s"});
  d.add_choice({"SimPtpMaster", "Whose clock PTP follows."}, Register::ptp_master,
               Description::numbered({"External", "OwnClock", "None"}));
}

void SimulatedClock::follow(Registers& registers, Register written) {
  const Clock::time_point now = Clock::now();
  if (!registers.get<bool>(Register::ptp_enable)) {
    enabled_since_.reset();
  } else if (!enabled_since_) {
    enabled_since_ = now;
  }
  if (written == Register::timestamp_latch) {
    registers.set(Register::timestamp, at(registers, now).count());
  }
  if (written != Register::ptp_latch) return;
  PtpStatus status = enabled_since_ ? PtpStatus::listening : PtpStatus::disabled;
  if (is_locked(registers, now)) {
    const bool leads = registers.get<PtpMaster>(Register::ptp_master) == PtpMaster::own_clock;
    status = leads ? PtpStatus::master : PtpStatus::slave;
  }
  const bool follows = status == PtpStatus::slave;
  registers.set(Register::ptp_status, status);
  registers.set(Register::ptp_servo, follows);
  registers.set(Register::ptp_offset,
                follows ? (at(registers, now) - master_time(now)).count() : 0);
}

bool SimulatedClock::is_locked(const Registers& registers, Clock::time_point time) const {
  return enabled_since_ && registers.get<PtpMaster>(Register::ptp_master) != PtpMaster::none &&
         time >= *enabled_since_ + from_seconds(registers.real(Register::ptp_lock_time_s));
}

std::chrono::nanoseconds SimulatedClock::at(const Registers& registers,
                                            Clock::time_point time) const {
  const Clock::duration uptime = time - on_since_;
  if (!is_locked(registers, time) ||
      registers.get<PtpMaster>(Register::ptp_master) != PtpMaster::external) {
    return uptime + drift_over(registers, uptime) +
           from_seconds(registers.real(Register::clock_offset_s));
  }
  // The clock drifts away for one interval, and the servo pulls it back over the next.
  constexpr Clock::duration interval = 125ms;
  return master_time(time) +
         drift_over(registers, std::chrono::abs(uptime % (2 * interval) - interval));
}

Clock::time_point SimulatedClock::when(const Registers& registers,
                                       std::chrono::nanoseconds shown) const {
  const Clock::time_point now = Clock::now();
  Clock::time_point guess = now;
  // Each step shrinks the error by the drift's factor.
  for (int step = 0; step < 8; ++step) {
    guess = std::clamp<Clock::time_point>(
        guess + std::clamp<Clock::duration>(shown - at(registers, guess), -8760h, 8760h), now,
        now + 8760h);
  }
  return guess;
}

}  // namespace cugrab::detail
