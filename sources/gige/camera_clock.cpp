#include "camera_clock.hpp"

#include "cugrab/ptp.hpp"
#include "gige_control.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

std::optional<ClockReading> latch_timestamp(const Source& source) {
  const FeatureMap& features = source.features();
  const bool has_new_names = features.has("TimestampLatch") && features.has("TimestampLatchValue");
  const Feature* latch =
      features.find(has_new_names ? "TimestampLatch" : "GevTimestampControlLatch");
  const Feature* value = features.find(has_new_names ? "TimestampLatchValue" : "GevTimestampValue");
  const auto* gige = dynamic_cast<const GigeControl*>(&source);
  const std::uint64_t rate = gige != nullptr ? gige->ticks_a_second() : std::nano::den;
  if (latch == nullptr || value == nullptr || rate == 0) return std::nullopt;

  const Clock::time_point before = Clock::now();
  latch->execute();
  const Clock::duration half_trip = (Clock::now() - before) / 2;
  const std::chrono::nanoseconds time(
      rescale_ticks(static_cast<std::uint64_t>(value->number()), rate, std::nano::den));
  return ClockReading{time - (before + half_trip).time_since_epoch(), half_trip, rate};
}

}  // namespace

/// The quickest of a few round trips says most about when the camera latched.
std::optional<ClockReading> read_camera_clock(const Camera& camera) {
  std::optional<ClockReading> best;
  for (int attempt = 0; attempt < 3; ++attempt) {
    with_source(camera, [&](const Source& source) {
      unless_refused([&] {
        const std::optional<ClockReading> reading = latch_timestamp(source);
        if (reading && (!best || reading->uncertainty < best->uncertainty)) best = reading;
      });
    });
  }
  return best;
}

CommonClock::CommonClock(const std::vector<Camera>& cameras) : cameras_(cameras) {
  if (!refresh()) {
    throw InputError(
        "scheduled actions need a camera that is locked by PTP and can latch its timestamp. "
        "Synchronize the cameras' clocks first.");
  }
  thread_.add_background([this] {
    while (thread_.sleep_until(from_now(500ms))) refresh();
  });
}

bool CommonClock::refresh() {
  for (std::size_t tried = 0; tried < cameras_.size(); ++tried) {
    const Camera& camera = cameras_[reference_];
    std::optional<ClockReading> reading;
    try {
      if (ptp_state(camera).is_locked) reading = read_camera_clock(camera);
    } catch (const Error&) {
      reading.reset();  // The camera is away or has no PTP, and the next may serve.
    }
    if (reading) {
      ahead_of_host_ = reading->ahead_of_host;
      ticks_a_second_ = reading->ticks_a_second;
      return true;
    }
    reference_ = (reference_ + 1) % cameras_.size();
  }
  return false;
}

}  // namespace cugrab::detail
