#include <array>
#include <future>

#include "support/images.hpp"
#include "support/process.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

class Recovery : public SimulatorTest {};

TEST_P(Recovery, ACameraReturnsWithItsSettingsAndHeldFramesStayValid) {
  Rig rig(name(), 200);
  enable_chunks(rig.camera, {"Gain"});
  rig.camera.set("SimUnplugTime", 0.3);
  const Frame held = rig.start().next();
  rig.camera.set("Gain", 7);

  for (std::uint64_t connection = 1; connection <= 2; ++connection) {
    rig.camera.execute("SimUnplug");
    const Frame frame = rig.next_on_connection(connection);
    EXPECT_EQ(frame.size(), (Size{161, 120}));
    EXPECT_EQ(frame.chunk<int>("Gain"), 7);
    EXPECT_GT(frame.info().sequence, held.info().sequence);
    EXPECT_TRUE(is_uniform(frame.host(), frame.info().id % 256));
    EXPECT_TRUE(is_uniform(held.host(), held.info().id % 256));
    EXPECT_EQ(rig.counts().reconnects, connection);
    ASSERT_TRUE(rig.hears(Kind::reconnected, static_cast<int>(connection)));
  }
  EXPECT_TRUE(mentions(rig.messages(Kind::disconnected), {name(), "stopped answering"}));
  EXPECT_EQ(rig.messages(Kind::warning), "");
  EXPECT_TRUE(adds_up(rig.counts()));
}

TEST_P(Recovery, AnotherCameraGoesOnWhileOneIsAway) {
  Rig away(name());
  Rig other(name(), 100);
  away.camera.set("SimUnplugTime", 1e6);
  const Frame held = away.start().next();
  other.start({}, {}, 1000);
  away.camera.execute("SimUnplug");
  ASSERT_TRUE(away.hears(Kind::disconnected));

  const std::uint64_t sent = other.counts().sent;
  while (other.next().info().sequence < sent + 20) {
  }
  EXPECT_EQ(other.counts().lost, 0U);
  EXPECT_TRUE(is_uniform(held.host(), held.info().id % 256));
  EXPECT_TRUE(refuses<CameraError>([&] { away.camera.set("Gain", 1); }, {"is disconnected"}));
}

TEST_P(Recovery, ATriggerThatMeetsARestartIsNoBadInput) {
  Rig rig(name());
  rig.camera.set_trigger("Software");
  rig.start();
  rig.camera.execute("DeviceReset");
  EXPECT_TRUE(eventually([&] {
    try {
      rig.camera.trigger();
    } catch (const CameraError& error) {
      EXPECT_TRUE(mentions(error.what(), {"is disconnected"}));
    }
    return rig.counts().sent > 0;
  }));
}

TEST_P(Recovery, ATimeLimitStillEndsTheRun) {
  Rig rig(name());
  rig.camera.set("SimUnplugEvery", 5);
  rig.camera.set("SimUnplugTime", 1e6);
  rig.start(Until::elapsed(std::chrono::milliseconds(1500)));
  while (rig.next()) {
  }
  EXPECT_EQ(rig.counts().sent, 5U);
}

TEST_P(Recovery, CanBeDeclinedForAnError) {
  Rig rig(name());
  rig.camera.set("SimUnplugEvery", 3);
  AcquisitionOptions options;
  options.reconnect = false;
  rig.start({}, options);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(rig.next());
  EXPECT_TRUE(refuses<CameraError>([&] { return rig.next(); }, {"stopped answering"}));
  EXPECT_FALSE(rig.next());
}

TEST_P(Recovery, ACameraThatRestartsBetweenRunsIsFoundAtItsNextUse) {
  Rig rig(name());
  rig.camera.execute("DeviceReset");
  EXPECT_EQ(rig.camera.get("Scene"), "FrameId");
  EXPECT_EQ(rig.snapshot().size(), (Size{161, 120}));
}

TEST_P(Recovery, AHandlerMayUseTheCameraAndWhatItThrowsEndsTheRun) {
  Camera camera = open_counting_camera(name());
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 4);
  AcquisitionOptions options;
  options.on_event = [&](const CameraEvent& event) {
    if (event.kind != Kind::reconnected) return;
    throw FileError("the line halts at width " + camera.get("Width"));
  };
  Acquisition acquisition(camera, pool, {}, options);
  camera.execute("DeviceReset");
  const auto run_on = [&] {
    while (acquisition.next()) {
    }
  };
  EXPECT_TRUE(refuses<FileError>(run_on, {"the line halts at width 161"}));
}

TEST_P(Recovery, LeavesNoThreadOrDescriptorBehind) {
  const auto cycle = [&](std::uint64_t reconnects) {
    Rig rig(name());
    rig.camera.set("SimUnplugEvery", 3);
    rig.camera.set("SimUnplugTime", 0);
    rig.start();
    EXPECT_TRUE(rig.next_on_connection(reconnects));
  };
  const Usage before = Usage::now();
  cycle(4);
  // GLib keeps a thread and a descriptor of its own once it has needed them.
  EXPECT_TRUE(eventually([&] {
    const Usage after = Usage::now();
    return after.threads <= before.threads + 1 && after.descriptors <= before.descriptors + 1;
  }));
}

TEST_P(Recovery, SeveralCamerasReturnAtTheSameMoment) {
  const auto drop_out_often = [] {
    Rig rig(name());
    rig.camera.set("SimUnplugEvery", 1);
    rig.camera.set("SimUnplugTime", 0);
    rig.start();
    return rig.next_on_connection(3).size();
  };
  std::array<std::future<Size>, 4> cameras;
  for (auto& camera : cameras) camera = std::async(std::launch::async, drop_out_often);
  for (auto& camera : cameras) EXPECT_EQ(camera.get(), (Size{161, 120}));
}

CUGRAB_ON_SIMULATORS(Recovery);

}  // namespace
}  // namespace cugrab::test
