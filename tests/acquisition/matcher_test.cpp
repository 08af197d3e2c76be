#include <random>

#include "clock_model.hpp"
#include "cugrab/internal/clock.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

TEST(ClockModel, FollowsADriftingClockForHoursThroughLateFrames) {
  std::mt19937 random(1);
  std::exponential_distribution<double> lateness_ms(1);
  for (const double drift : {-900e-6, 0.0, 900e-6}) {
    detail::ClockModel clock;
    double worst_ms = 0;
    for (int frame = 0; frame < 3 * 3600 * 10; ++frame) {
      const double taken_s = frame / 10.0;
      const double late_s = lateness_ms(random) / 1e3 + (frame % 1000 == 999 ? 0.08 : 0);
      FrameInfo info;
      info.camera_time = detail::from_seconds(3600 + taken_s * (1 + drift));
      info.arrival += detail::from_seconds(taken_s + late_s);
      const double guess_s = std::chrono::duration<double>(clock.host_time(info)).count();
      if (frame > 50) worst_ms = std::max(worst_ms, 1e3 * std::abs(guess_s - taken_s));
    }
    // The clocks part by 10 s meanwhile, and the usual tolerance is 5 ms.
    EXPECT_LT(worst_ms, 2.5) << drift;
  }
}

/// Has two cameras whose clocks disagree by an hour and drift apart.
class Matching : public SimulatorTest {
 protected:
  void SetUp() override {
    SimulatorTest::SetUp();
    if (IsSkipped()) return;
    for (std::optional<Rig>* rig : {&a_, &b_}) {
      rig->emplace(name());
      enable_chunks((*rig)->camera, {"Gain"});
      (*rig)->camera.set_trigger("Software");
    }
    b_->camera.set("SimClockOffset", 3600);
    b_->camera.set("SimClockDrift", 300);
    b_->camera.set("SimFirstId", 65530);
  }

  FrameMatcher start(MatchBy by) { return FrameMatcher({&a_->start(), &b_->start()}, {by, 140ms}); }

  /// Each frame's gain tells which moment it shows.
  static void fire(std::initializer_list<Rig*> rigs, int moment) {
    std::this_thread::sleep_for(300ms);
    for (Rig* rig : rigs) rig->camera.set("Gain", moment);
    for (Rig* rig : rigs) rig->camera.trigger();
  }

  void expect_set(FrameMatcher& matcher, int moment) {
    ASSERT_EQ(matcher.wait_for(30s, set_), WaitStatus::frame);
    ASSERT_EQ(set_.size(), 2U);
    for (const Frame& frame : set_) EXPECT_EQ(frame.chunk<int>("Gain"), moment);
  }

  std::optional<Rig> a_;
  std::optional<Rig> b_;
  std::vector<Frame> set_;
};

TEST_P(Matching, SetsStillMatchAfterALateStartALostFrameAndAReconnection) {
  for (const MatchBy by : {MatchBy::time, MatchBy::count}) {
    FrameMatcher matcher = start(by);
    fire({&*a_}, 0);
    EXPECT_EQ(matcher.wait_for(10ms, set_), WaitStatus::timeout);
    for (int moment = 1; moment <= 8; ++moment) {
      if (moment == 5) b_->camera.execute("SimLoseFrame");
      if (moment == 7) {
        b_->camera.execute("DeviceReset");
        fire({&*a_}, 40);
        ASSERT_TRUE(b_->hears(Kind::reconnected, by == MatchBy::time ? 1 : 2));
      }
      fire({&*a_, &*b_}, moment);
      if (moment != 5) expect_set(matcher, moment);
    }
    EXPECT_EQ(matcher.unmatched(0), 3U);
    EXPECT_EQ(matcher.unmatched(1), 0U);
    a_->acquisition->stop();
    EXPECT_FALSE(matcher.next(set_));
    EXPECT_TRUE(set_.empty());
  }
}

TEST_P(Matching, CountsHoldWhereTimesDoNot) {
  FrameMatcher matcher = start(MatchBy::count);
  for (int moment = 1; moment <= 3; ++moment) {
    fire({&*a_, &*b_}, moment);
    expect_set(matcher, moment);
  }
  fire({&*a_}, 4);
  fire({&*b_}, 4);
  expect_set(matcher, 4);
}

TEST_P(Matching, SynchronizedClocksAreTakenAtTheirWord) {
  FrameMatcher matcher({&a_->start(), &b_->start()}, {MatchBy::time, 1s, true});
  fire({&*a_, &*b_}, 1);
  EXPECT_TRUE(eventually([&] {
    EXPECT_EQ(matcher.wait_for(1ms, set_), WaitStatus::timeout);
    return matcher.unmatched(0) == 1;
  }));
}

TEST_P(Matching, StartsTheAcquisitionsThatWaitForIt) {
  AcquisitionOptions options;
  options.start_later = true;
  for (Rig* rig : {&*a_, &*b_}) {
    rig->camera.set_trigger("Off");
    rig->start(Until::frames(1), options);
  }
  EXPECT_EQ(a_->acquisition->wait_for(50ms).status, WaitStatus::timeout);
  FrameMatcher matcher({&*a_->acquisition, &*b_->acquisition}, {MatchBy::time, 30s});
  EXPECT_EQ(matcher.wait_for(30s, set_), WaitStatus::frame);
}

TEST_P(Matching, RefusesWhatCannotBeMatched) {
  Acquisition& only = a_->start();
  EXPECT_TRUE(refuses([&] { return FrameMatcher({&only, &only}); }, {"each once"}));
  EXPECT_TRUE(refuses([&] { return FrameMatcher({&only}, {{}, -1ms}); }, {"negative"}));
  EXPECT_TRUE(refuses([&] { return FrameMatcher({&only}).unmatched(1); }, {"no acquisition 1"}));
}

CUGRAB_ON_SIMULATORS(Matching);

}  // namespace
}  // namespace cugrab::test
