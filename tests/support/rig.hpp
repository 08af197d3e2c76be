#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cameras.hpp"
#include "cugrab/cugrab.hpp"
#include "expect.hpp"
#include "network.hpp"

namespace cugrab::test {

using Kind = CameraEvent::Kind;

/// A camera, and once it is started its pool on the CPU, its acquisition and the events it reports.
class Rig {
 public:
  explicit Rig(Camera opened) : camera(std::move(opened)) {}
  explicit Rig(std::string_view name, double rate_hz = 500)
      : Rig(open_counting_camera(name, rate_hz)) {}

  Acquisition& start(const Until& until = {}, AcquisitionOptions options = {},
                     std::size_t buffers = 16) {
    acquisition.reset();
    options.on_event = [this](const CameraEvent& event) {
      const std::lock_guard lock(mutex_);
      events_.push_back(event);
    };
    pool.emplace(Device::open("cpu"), camera.flow_set_info(), buffers);
    return acquisition.emplace(camera, *pool, until, options);
  }

  [[nodiscard]] Frame next() { return acquisition->next(); }
  [[nodiscard]] FrameCounts counts() const { return acquisition->counts(); }

  /// The first frame of a new acquisition, which then ends.
  [[nodiscard]] Frame snapshot() {
    Frame frame = start().next();
    acquisition.reset();
    return frame;
  }

  /// The messages so far, one a line.
  [[nodiscard]] std::string messages(Kind kind) {
    const std::lock_guard lock(mutex_);
    std::string text;
    for (const CameraEvent& event : events_) text += event.kind == kind ? event.message + '\n' : "";
    return text;
  }

  void forget_events() {
    const std::lock_guard lock(mutex_);
    events_ = std::vector<CameraEvent>();
  }

  [[nodiscard]] bool hears(Kind kind, int times = 1) {
    return eventually([&] {
      const std::string text = messages(kind);
      return std::count(text.begin(), text.end(), '\n') >= times;
    });
  }

  /// Passes over the frames of earlier connections.
  [[nodiscard]] Frame next_on_connection(std::uint64_t connection) {
    Frame frame = next();
    while (frame && frame.info().connection < connection) {
      frame.release();
      frame = next();
    }
    return frame;
  }

 private:
  std::mutex mutex_;
  std::vector<CameraEvent> events_;

 public:
  Camera camera;
  std::optional<FlowSetPool> pool;
  std::optional<Acquisition> acquisition;
};

inline testing::AssertionResult adds_up(const FrameCounts& s) {
  if (s.sent == s.delivered + s.lost + s.incomplete + s.skipped + s.waiting) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << s.sent << " sent, but " << s.delivered << " delivered, " << s.lost << " lost, "
         << s.incomplete << " incomplete, " << s.skipped << " skipped, " << s.waiting << " waiting";
}

/// A test that runs on both simulators. Instantiate it with `CUGRAB_ON_SIMULATORS`.
class SimulatorTest : public NetworkTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    if (is_gige()) NetworkTest::SetUp();
  }

  [[nodiscard]] static bool is_gige() { return GetParam(); }
  [[nodiscard]] static const char* name() { return is_gige() ? "sim-gige" : "sim"; }
};

#define CUGRAB_ON_SIMULATORS(suite)                  \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Bool(), \
                           [](const auto& test) { return test.param ? "gige" : "sim"; })

}  // namespace cugrab::test
