#include <array>
#include <future>

#include "producers.hpp"
#include "support/allocation_counter.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

Camera open_triggered() {
  Camera camera = Camera::open("gentl:");
  camera.set_trigger("Software");
  return camera;
}

TEST(Streaming, FramesThatFindNoBufferAreCountedHoweverTheProducerNumbersThem) {
  for (const ScriptedIds ids :
       {ScriptedIds::counting, ScriptedIds::only_delivered, ScriptedIds::always_zero}) {
    SCOPED_TRACE(static_cast<int>(ids));
    const ScriptedProducer producer;
    producer.script.ids = ids;
    Rig rig(open_triggered());
    rig.start({}, {}, 2);
    for (int round = 0; round < 3; ++round) {
      for (int i = 0; i < 5; ++i) rig.camera.trigger();
      const Frame first = rig.next();
      const Frame second = rig.next();
      EXPECT_EQ(first.info().sequence, 5U * round);
      EXPECT_TRUE(is_uniform(second.host(), second.info().sequence + 1));
    }
    EXPECT_EQ(rig.counts().lost, 6U);
    EXPECT_EQ(rig.acquisition->uncounted_gaps(), 0U);
  }
}

TEST(Streaming, ALossIsCountedWhereShortIdsWrap) {
  const ScriptedProducer producer;
  producer.script.first_id = 65534;
  producer.script.id_mask = 0xFFFF;
  producer.script.fault = ScriptedFault::dropped;
  Rig rig(Camera::open("gentl:"));
  rig.start(Until::frames(4));
  for (const std::uint64_t id : {65534, 65535, 65537, 65538}) EXPECT_EQ(rig.next().info().id, id);
  EXPECT_EQ(rig.counts().lost, 1U);
}

TEST(Streaming, ABufferThatIsReportedTwiceIsDeliveredOnce) {
  const ScriptedProducer producer;
  producer.script.fault = ScriptedFault::announced_twice;
  Rig rig(Camera::open("gentl:"));
  rig.start(Until::frames(5));
  std::vector<Frame> frames;
  while (Frame frame = rig.next()) frames.push_back(std::move(frame));
  for (std::size_t i = 0; i < 5; ++i) EXPECT_TRUE(is_uniform(frames.at(i).host(), i + 1));
}

TEST(Streaming, AStreamThatFailsGivesAnErrorAfterItsGoodFrames) {
  const ScriptedProducer producer;
  producer.script.fault = ScriptedFault::stream_error;
  Rig rig(Camera::open("gentl:"));
  rig.start();
  EXPECT_TRUE(rig.next() && rig.next());
  EXPECT_TRUE(refuses<CameraError>([&] { return rig.next(); },
                                   {"scripted.cti did not deliver a frame", "the script says so"}));
  EXPECT_TRUE(rig.snapshot());
}

TEST(Streaming, ACameraThatReturnsUnderAnotherIdGetsItsSettingsBack) {
  const ScriptedProducer producer;
  Rig rig(Camera::open("gentl:"));
  rig.camera.set("Width", 32);
  rig.start();
  const Frame held = rig.next();
  auto consumer = std::async(std::launch::async, [&] { return rig.next_on_connection(1); });
  EXPECT_TRUE(eventually([&] { return rig.counts().delivered > 20; }));
  producer.state.is_plugged_in = false;
  EXPECT_TRUE(rig.hears(Kind::disconnected));
  ++producer.state.plugs;
  producer.state.is_plugged_in = true;

  const Frame frame = consumer.get();
  EXPECT_EQ(frame.size(), (Size{32, 16}));
  EXPECT_TRUE(is_uniform(frame.host(), frame.info().id));
  EXPECT_TRUE(is_uniform(held.host(), 1));
  EXPECT_EQ(rig.counts().reconnects, 1U);
}

// After a few frames, a consumer that keeps up waits in the producer itself.
TEST(Streaming, AConsumerThatWaitsInTheProducerCanStillLeaveAndBeStopped) {
  const ScriptedProducer producer;
  Rig rig(open_triggered());
  Acquisition& acquisition = rig.start();
  const auto keep_up = [&] {
    for (int i = 0; i < 8; ++i) {
      EXPECT_EQ(acquisition.wait_for(std::chrono::milliseconds(2)).status, WaitStatus::timeout);
      rig.camera.trigger();
      EXPECT_TRUE(rig.next());
    }
  };
  keep_up();
  rig.camera.trigger();
  EXPECT_TRUE(eventually([&] { return rig.counts().waiting == 1; }));
  EXPECT_TRUE(rig.next());

  keep_up();
  const auto take_one = [&] { return static_cast<bool>(rig.next()); };
  std::array<std::future<bool>, 3> consumers;
  for (auto& consumer : consumers) consumer = std::async(std::launch::async, take_one);
  rig.camera.trigger();
  rig.camera.trigger();
  EXPECT_TRUE(eventually([&] { return rig.counts().delivered == 19; }));
  acquisition.stop();
  int served = 0;
  for (auto& consumer : consumers) served += consumer.get() ? 1 : 0;
  EXPECT_EQ(served, 2);
}

TEST(Streaming, AllocatesNothingForEachFrame) {
  for (const auto payload :
       {ScriptedPayload::image, ScriptedPayload::parts, ScriptedPayload::gendc_in_flows}) {
    const ScriptedProducer producer;
    producer.script.payload = payload;
    Rig rig(Camera::open("gentl:"));
    rig.camera.set("ChunkModeActive", true);
    const std::uint64_t before_start = allocations();
    EXPECT_TRUE(rig.start({}, {}, 128).next());
    const std::uint64_t running = allocations();
    for (int i = 0; i < 100; ++i) static_cast<void>(rig.next());
    EXPECT_EQ(allocations() - running, 0U);
    EXPECT_GT(running, before_start);
  }
}

}  // namespace
}  // namespace cugrab::test
