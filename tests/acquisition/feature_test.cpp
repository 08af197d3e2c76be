#include <future>

#include "support/images.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

class Features : public SimulatorTest {};

TEST_P(Features, AreReadAndSetAsTheirTypes) {
  Camera camera = Camera::open(name());
  camera.set("ExposureTime", 2500.5);
  camera.set("ChunkModeActive", true);
  camera.set("Width", 300);
  EXPECT_EQ(camera.get<double>("ExposureTime"), 2500.5);
  EXPECT_EQ(camera.get<double>("ExposureTimeAbs"), 2500.5);
  EXPECT_TRUE(camera.get<bool>("ChunkModeActive"));
  EXPECT_EQ(camera.get<int>("Width"), 300);
  EXPECT_EQ(camera.get<FeatureValue>("PixelFormat"), FeatureValue(std::string("Mono8")));

  EXPECT_TRUE(refuses([&] { return camera.get<std::uint8_t>("Width"); }, {"300", "0 to 255"}));
  EXPECT_TRUE(refuses([&] { return camera.get<int>("ExposureTime"); }, {"whole number"}));
  EXPECT_TRUE(refuses([&] { return camera.get<double>("PixelFormat"); }, {"not a number"}));
  EXPECT_TRUE(refuses([&] { return camera.get("SimUnplug"); }, {"a command"}));
  EXPECT_TRUE(refuses([&] { camera.execute("Width"); }, {"not a command"}));
}

TEST_P(Features, TellTheirRangeUnitChoicesAndPlace) {
  Camera camera = Camera::open(name());
  const FeatureInfo gain = camera.feature("Gain");
  EXPECT_EQ(gain.type, FeatureType::real);
  EXPECT_EQ(gain.maximum, FeatureValue(48.0));
  EXPECT_EQ(gain.unit, "dB");
  EXPECT_EQ(gain.selectors, std::vector<std::string>{"GainSelector"});
  EXPECT_EQ(gain.categories, std::vector<std::string>{"ExposureControl"});
  EXPECT_EQ(camera.feature("TriggerMode").choices, (std::vector<std::string>{"Off", "On"}));
  EXPECT_FALSE(camera.feature("PayloadSize").writable);

  camera.set("OffsetX", 384);
  EXPECT_EQ(camera.feature("Width").maximum, FeatureValue(std::int64_t{16000}));
  for (const FeatureInfo& feature : camera.features()) {
    EXPECT_FALSE(feature.description.empty()) << feature.name;
  }
  EXPECT_TRUE(camera.has_feature("Gain"));
  EXPECT_FALSE(camera.has_feature("Gian"));
  EXPECT_TRUE(refuses([&] { return camera.feature("Gian"); }, {"Did you mean Gain?"}));
  EXPECT_TRUE(mentions(camera.xml(), {"<RegisterDescription", "Name=\"Gain\""}));
}

TEST_P(Features, AreSafeFromManyThreadsWhileStreaming) {
  Rig rig(name());
  rig.start();
  const auto exercise = [&](const char* feature) {
    return std::async(std::launch::async, [&rig, feature] {
      for (int value = 1; value <= 40; ++value) {
        rig.camera.set(feature, value);
        EXPECT_EQ(rig.camera.get<int>(feature), value);
        EXPECT_EQ(rig.camera.size(), (Size{161, 120}));
      }
    });
  };
  const auto threads = {exercise("Gain"), exercise("ExposureTime"), exercise("SimSeed")};
  for (int i = 0; i < 50; ++i) {
    const Frame frame = rig.next();
    EXPECT_TRUE(is_uniform(frame.host(), frame.info().id % 256));
  }
  for (const auto& thread : threads) thread.wait();
  EXPECT_TRUE(refuses([&] { rig.camera.set("PixelFormat", "Mono12"); }, {"locked"}));
}

TEST_P(Features, APoolIsRefittedToANewSizeAndFormat) {
  Camera camera = open_counting_camera(name(), 100);
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 3);
  const Frame small = Acquisition(camera, pool).next();
  const void* first_base = pool.at(0).front().base();

  camera.set("Height", 60);
  pool.refit(camera.flow_set_info());
  EXPECT_EQ(pool.at(0).front().base(), first_base);
  EXPECT_EQ(Acquisition(camera, pool).next().size(), (Size{161, 60}));

  camera.set("PixelFormat", "RGB8");
  EXPECT_TRUE(refuses([&] { return Acquisition(camera, pool); }, {"refit"}));
  pool.refit(camera.flow_set_info());
  EXPECT_EQ(pool.size(), 3U);
  EXPECT_EQ(Acquisition(camera, pool).next().format(), PixelFormat::rgb8);
  EXPECT_TRUE(is_uniform(small.host(), small.info().id % 256));
}

CUGRAB_ON_SIMULATORS(Features);

class Triggers : public SimulatorTest {};

TEST_P(Triggers, EachSoftwareTriggerGivesOneFrameAndIdlingIsNoError) {
  Rig rig(name());
  EXPECT_TRUE(refuses([&] { rig.camera.trigger(); }, {"TriggerSoftware is not available"}));
  EXPECT_TRUE(refuses([&] { rig.camera.set_trigger("Line9"); }, {"Line1, Software"}));
  rig.camera.set_trigger("Software");
  Acquisition& acquisition = rig.start();
  EXPECT_EQ(acquisition.wait_for(2s).status, WaitStatus::timeout);
  for (std::uint64_t id = 1; id <= 5; ++id) {
    rig.camera.trigger();
    EXPECT_EQ(rig.next().info().id, id);
  }
  EXPECT_EQ(acquisition.wait_for(50ms).status, WaitStatus::timeout);
  EXPECT_EQ(rig.messages(Kind::disconnected), "");

  rig.camera.set_trigger("Off");
  EXPECT_EQ(rig.next().info().id, 6U);
}

TEST_P(Triggers, ALineFiresTheCameraAtItsPulses) {
  Rig rig(name());
  rig.camera.set_trigger("Line1");
  Acquisition& acquisition = rig.start();
  EXPECT_EQ(acquisition.wait_for(50ms).status, WaitStatus::timeout);
  rig.camera.execute("SimLinePulse");
  EXPECT_EQ(rig.next().info().id, 1U);

  rig.camera.set("SimLineRate", 50);
  const FrameInfo first = rig.next().info();
  const FrameInfo second = rig.next().info();
  EXPECT_EQ(second.camera_time - first.camera_time, 20ms * (second.id - first.id));
}

TEST_P(Triggers, ATenSecondExposureIsWaitedFor) {
  Rig rig(name());
  rig.camera.set("ExposureTime", 10'000'000);
  const auto before = std::chrono::steady_clock::now();
  EXPECT_GE(rig.start().next().info().arrival - before, 10s);
  EXPECT_EQ(rig.counts().sent, 1U);
  EXPECT_EQ(rig.messages(Kind::disconnected), "");
}

CUGRAB_ON_SIMULATORS(Triggers);

}  // namespace
}  // namespace cugrab::test
