#include "cugrab/ptp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "camera_clock.hpp"
#include "cugrab/internal/kept_setup.hpp"
#include "gige_control.hpp"

namespace cugrab {
namespace detail {
namespace {

using namespace std::chrono_literals;

const Feature* first_feature(const FeatureMap& features, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const Feature* feature = features.find(name)) return feature;
  }
  return nullptr;
}

const Feature& ptp_switch(const Camera& camera, const FeatureMap& features) {
  const Feature* found =
      first_feature(features, {"PtpEnable", "GevIEEE1588", "PtpMode", "ptpMode"});
  if (found != nullptr) return *found;
  if (camera.info().transport == "file") {
    throw InputError(fmt::format(
        "'{}' is a file, and has no PTP. If it was recorded under PTP, match it with synchronized "
        "clocks.",
        camera.info().id));
  }
  throw InputError(fmt::format(
      "camera '{}' has no PTP: it lacks the features PtpEnable, GevIEEE1588 and PtpMode.",
      camera.info().id));
}

/// Returns the name and the value that enable PTP. A role that the user has chosen stays.
std::pair<std::string, std::string> ptp_setting(const Camera& camera) {
  FeatureInfo info;
  with_source(camera,
              [&](const Source& source) { info = ptp_switch(camera, source.features()).info(); });
  if (info.type != FeatureType::choice) return {info.name, "true"};
  const std::string mode = to_string(info.value);
  if (mode != "Off") return {info.name, mode};
  return {info.name,
          first_offered(info.choices, {"Auto", "Automatic", "TwoStep", "OneStep", "On", "Slave"})};
}

PtpState read_ptp_state(const FeatureMap& features) {
  const auto value_of = [&](std::initializer_list<const char*> names) {
    const Feature* feature = first_feature(features, names);
    return feature != nullptr ? features.try_get(feature->name()).value_or(FeatureValue())
                              : FeatureValue();
  };
  if (const auto* latch = first_feature(features, {"PtpDataSetLatch", "GevIEEE1588DataSetLatch"})) {
    unless_refused([&] { latch->execute(); });
  }
  PtpState state;
  state.status = to_string(
      value_of({"PtpStatus", "GevIEEE1588StatusLatched", "GevIEEE1588Status", "ptpStatus"}));
  const FeatureValue offset = value_of({"PtpOffsetFromMaster", "GevIEEE1588OffsetFromMasterLatched",
                                        "GevIEEE1588OffsetFromMaster", "ptpClockOffsetFromMaster"});
  if (const auto* ns = std::get_if<std::int64_t>(&offset)) state.offset.emplace(*ns);

  // A camera that does not report its servo says "Slave" while its clock is still far off.
  const std::string servo = to_string(value_of({"PtpServoStatus", "ptpServoStatus"}));
  const bool is_near = !state.offset || (*state.offset > -100us && *state.offset < 100us);
  const bool has_settled = servo.empty() ? is_near : servo == "Locked";
  state.is_locked = state.status == "Master" || (state.status == "Slave" && has_settled);
  return state;
}

/// Cameras that cannot hear each other each lock to another master.
bool clocks_agree(const std::vector<Camera*>& cameras) {
  std::optional<ClockReading> first;
  for (const Camera* camera : cameras) {
    const std::optional<ClockReading> reading = read_camera_clock(*camera);
    if (!first) first = reading;
    if (reading && std::chrono::abs(reading->ahead_of_host - first->ahead_of_host) >
                       reading->uncertainty + first->uncertainty + 1ms) {
      return false;
    }
  }
  return true;
}

/// Returns what keeps the cameras from sharing a clock, or null if nothing does.
const char* ptp_obstacle(const std::vector<Camera*>& cameras, const std::vector<PtpState>& states) {
  if (!std::all_of(states.begin(), states.end(), std::mem_fn(&PtpState::is_locked))) {
    return "Not all are locked. Allow more time, and check that the switch passes PTP's multicast "
           "and that some clock may become the master.";
  }
  const auto is_master = [](const PtpState& state) { return state.status == "Master"; };
  if (std::count_if(states.begin(), states.end(), is_master) > 1 || !clocks_agree(cameras)) {
    return "They follow different masters. Connect them to one switch, or serve PTP on each of "
           "this machine's ports.";
  }
  return nullptr;
}

/// Changes no camera unless all of them have PTP.
void enable_ptp(const std::vector<Camera*>& cameras) {
  std::vector<std::pair<std::string, std::string>> settings;
  settings.reserve(cameras.size());
  for (const Camera* camera : cameras) settings.push_back(ptp_setting(*camera));
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    // A switch that is already on is written too, so that a reconnection restores it.
    const auto& [name, value] = settings[i];
    try {
      cameras[i]->set(name, value);
    } catch (const InputError&) {
      if (cameras[i]->get(name) != value) throw;
    }
    forget_clock_rate(*cameras[i]);
  }
}

}  // namespace
}  // namespace detail

PtpState ptp_state(const Camera& camera) {
  PtpState state;
  detail::with_source(camera, [&](const detail::Source& source) {
    static_cast<void>(detail::ptp_switch(camera, source.features()));
    state = detail::read_ptp_state(source.features());
  });
  return state;
}

bool synchronize_clocks(const std::vector<Camera*>& cameras, const PtpOptions& options) {
  detail::require_distinct_cameras(cameras, "synchronize_clocks");
  if (options.timeout.count() < 0) throw InputError("the timeout for PTP cannot be negative.");
  detail::enable_ptp(cameras);

  const detail::Clock::time_point deadline = detail::from_now(options.timeout);
  std::vector<PtpState> states(cameras.size());
  while (true) {
    for (std::size_t i = 0; i < cameras.size(); ++i) states[i] = ptp_state(*cameras[i]);
    if (options.keep_going && !options.keep_going(states)) return false;
    const char* obstacle = detail::ptp_obstacle(cameras, states);
    if (obstacle == nullptr) return true;
    if (detail::Clock::now() >= deadline) {
      std::string list;
      for (std::size_t i = 0; i < cameras.size(); ++i) {
        list += fmt::format("{}camera {} ('{}') is {}", i > 0 ? ", " : "", i, cameras[i]->info().id,
                            states[i].status.empty() ? "silent on its state" : states[i].status);
      }
      throw CameraError(fmt::format("PTP has not synchronized the cameras within {:g} s: {}. {}",
                                    std::chrono::duration<double>(options.timeout).count(), list,
                                    obstacle));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace cugrab
