#include <string>
#include <utility>
#include <vector>

#include "counting.hpp"
#include "cugrab/camera_output.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/network.hpp"

namespace cugrab::test {
namespace {

class RejectSignal : public NetworkTest, public testing::WithParamInterface<const char*> {
 protected:
  /// The runner's camera shows the frame's id, and has UserOutput1 on its selected line.
  static Runner wired_runner(const std::string& condition) {
    Camera camera = open_counting_camera(GetParam(), 200);
    camera.set("LineSelector", "Line1");
    camera.set("LineSource", "UserOutput1");
    RunnerOptions options;
    options.save_if = condition;
    options.signals = {"UserOutput1"};
    return {std::move(camera), Device::open("cpu"), Graph("stats"), options};
  }

  static bool line_is_on(Runner& runner) { return runner.camera().get<bool>("LineStatus"); }
};

TEST_P(RejectSignal, FollowsEachFrameAndMatchesTheSavedFiles) {
  const TempDir folder;
  Runner runner = wired_runner("stats.mean % 3 == 0");
  runner.add(std::make_shared<FileSink>((folder / "%02d.pgm").string()));
  std::vector<std::string> rejects;
  int number = 0;
  runner.add([&](const Frame& frame, const ResultLease& /*results*/) {
    const bool is_reject = pixel_for(frame) % 3 == 0;
    EXPECT_TRUE(eventually([&] { return line_is_on(runner) == is_reject; }));
    if (is_reject) rejects.push_back("0" + std::to_string(number) + ".pgm");
    ++number;
  });
  runner.run(Until::frames(10));
  EXPECT_FALSE(rejects.empty());
  EXPECT_EQ(folder.names(), rejects);
  EXPECT_EQ(runner.report().selected, rejects.size());
  EXPECT_EQ(runner.report().unsignalled, 0U);
}

TEST_P(RejectSignal, SkipsNoChangeAtAHighRate) {
  Runner runner = wired_runner("stats.mean % 2");
  runner.camera().set("AcquisitionFrameRate", 5000);
  int rises = 0;
  bool was_on = false;
  runner.add([&](const Frame& frame, const ResultLease& /*results*/) {
    const bool is_on = pixel_for(frame) % 2 == 1;
    if (!std::exchange(was_on, is_on) && is_on) ++rises;
  });
  runner.run(Until::frames(200));
  EXPECT_GT(rises, 1);
  EXPECT_EQ(runner.camera().get<int>("SimLineRisingEdges"), rises);
}

TEST_P(RejectSignal, StartsOffAndKeepsItsLastValue) {
  Runner never = wired_runner("0");
  set_output(never.camera(), "UserOutput1", true);
  never.prepare();
  EXPECT_TRUE(line_is_on(never));
  never.run(Until::frames(1));
  EXPECT_FALSE(line_is_on(never));

  Runner always = wired_runner("1");
  always.run(Until::frames(1));
  EXPECT_TRUE(line_is_on(always));
}

TEST_P(RejectSignal, IsSetAgainAfterTheCameraHasRestarted) {
  Runner runner = wired_runner("1");
  runner.camera().set("SimUnplugTime", 0.1);
  bool has_unplugged = false;
  runner.add([&](const Frame& frame, const ResultLease& /*results*/) {
    if (frame.info().connection > 0) return runner.stop();
    if (std::exchange(has_unplugged, true)) return;
    EXPECT_TRUE(eventually([&] { return line_is_on(runner); }));
    runner.camera().execute("SimUnplug");
  });
  runner.run();
  EXPECT_TRUE(line_is_on(runner));
}

TEST_P(RejectSignal, CountsTheFramesThatALostCameraCouldNotSignal) {
  Runner runner = wired_runner("stats.mean % 2");
  runner.camera().set("SimUnplugTime", 30);
  int frames = 0;
  runner.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    if (frames++ > 0) return;
    EXPECT_TRUE(eventually([&] { return runner.report().frames.waiting >= 3; }));
    runner.camera().execute("SimUnplug");
    EXPECT_TRUE(eventually([&] { return !runner.report().is_connected; }));
    runner.stop();
  });
  runner.run();
  EXPECT_GE(frames, 4);
  EXPECT_GT(runner.report().unsignalled, 0U);
}

INSTANTIATE_TEST_SUITE_P(Simulators, RejectSignal, testing::Values("sim", "sim-gige"));

TEST(RunnerSignals, NeedAConditionAndAnOutputThatExists) {
  RunnerOptions options;
  const auto make = [&] { static_cast<void>(counting_runner(options)); };
  options.signals = {"UserOutput9"};
  EXPECT_TRUE(refuses(make, {"save_if"}));
  options.save_if = "1";
  EXPECT_TRUE(refuses(make, {"'UserOutput9'"}));
}

}  // namespace
}  // namespace cugrab::test
