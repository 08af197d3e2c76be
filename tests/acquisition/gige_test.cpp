#include <csignal>

#include "cugrab/cugrab.hpp"
#include "emulation/description.hpp"
#include "support/cameras.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/network.hpp"
#include "support/process.hpp"

namespace cugrab::test {
namespace {

class Gige : public NetworkTest {
 protected:
  [[nodiscard]] static FlowSetPool pool_for(const Camera& camera, std::size_t count = 8) {
    return {Device::open("cpu"), camera.flow_set_info(), count};
  }

  /// Options that make the stand-alone simulator claim a payload of `payload_bytes`.
  std::vector<std::string> claiming_payload(std::uint64_t payload_bytes) const {
    using detail::Register;
    constexpr auto always = detail::Description::Settable::always;
    detail::Description description;
    description.add_integer("Width", Register::frame_width, 1, 512, always);
    description.add_integer("Height", Register::frame_height, 1, 512, always);
    description.add_integer("PixelFormat", Register::frame_format, 0, 0x7FFFFFFF, always);
    description.add_constant("PayloadSize", payload_bytes);
    return {"-g", folder_.write("camera.xml", description.xml())};
  }

  TempDir folder_;
};

bool is_ramp(const Frame& frame) {
  const ImageView view = frame.host();
  for (int y = 0; y < view.height(); ++y) {
    for (int x = 0; x < view.width(); ++x) {
      if (view.row(y)[x] != (x + y + frame.info().id) % 255) return false;
    }
  }
  return true;
}

TEST_F(Gige, TheSimulatorStreamsAcrossTheIdWrapAndRestartsAtAnotherSize) {
  Camera camera = open_counting_camera("sim-gige", 500);
  EXPECT_EQ(camera.info().transport, "gige");
  EXPECT_EQ(camera.info().address, "127.0.0.1");
  for (const int height : {120, 301}) {
    camera.set("Height", height);
    FlowSetPool pool = pool_for(camera, 32);
    Acquisition acquisition(camera, pool, Until::frames(150));
    std::optional<FrameInfo> first;
    while (const Frame frame = acquisition.next()) {
      const FrameInfo& info = frame.info();
      first = first.value_or(info);
      EXPECT_EQ(frame.size(), (Size{161, height}));
      EXPECT_TRUE(is_uniform(frame.host(), info.id % 256));
      EXPECT_EQ(info.sequence - first->sequence, (info.id + 65535 - first->id) % 65535);
    }
    EXPECT_EQ(acquisition.statistics().delivered, 150U);
  }
}

TEST_F(Gige, LostPacketsNeverGiveAGoodFrameAndEveryFrameIsCounted) {
  const FakeGigeCamera simulator({"--gvsp-lost-ratio", "30"});
  Camera camera = Camera::open("127.0.0.1");
  camera.set("Width", 64);
  camera.set("Height", 64);
  camera.set("AcquisitionFrameRate", 200);
  FlowSetPool pool = pool_for(camera, 64);
  Acquisition acquisition(camera, pool, Until::frames(150));
  std::vector<FrameInfo> frames;
  while (const Frame frame = acquisition.next()) {
    EXPECT_TRUE(is_ramp(frame));
    frames.push_back(frame.info());
  }
  const Statistics statistics = acquisition.statistics();
  const std::uint64_t sent =
      frames.front().sequence + 1 + (frames.back().id + 65535 - frames.front().id) % 65535;
  EXPECT_GT(statistics.incomplete, 0U);
  EXPECT_EQ(statistics.delivered + statistics.lost + statistics.incomplete, sent);
}

TEST_F(Gige, AnImageLargerThanThePayloadIsIncomplete) {
  const FakeGigeCamera simulator(claiming_payload(80 * 28 - 100));
  Camera camera = Camera::open("127.0.0.1");
  camera.set("Width", 80);
  camera.set("Height", 28);
  FlowSetPool pool = pool_for(camera);
  const Acquisition acquisition(camera, pool, Until::frames(1));
  EXPECT_TRUE(eventually([&] { return acquisition.statistics().incomplete >= 3; }));
}

TEST_F(Gige, AnImageSmallerThanThePayloadIsFine) {
  const FakeGigeCamera simulator(claiming_payload(2560));
  Camera camera = Camera::open("127.0.0.1");
  camera.set("Width", 80);
  camera.set("Height", 28);
  FlowSetPool pool = pool_for(camera);
  EXPECT_TRUE(is_ramp(Acquisition(camera, pool).next()));
}

TEST_F(Gige, ACameraIsListedAndOpensByAnyOfItsNames) {
  const FakeGigeCamera simulator({"--serial", "A17"});
  const std::vector<CameraInfo> cameras = list_cameras();
  const auto found = std::find_if(cameras.begin(), cameras.end(),
                                  [](const CameraInfo& info) { return info.serial == "A17"; });
  ASSERT_NE(found, cameras.end());
  EXPECT_EQ(found->transport, "gige");
  for (const std::string& name : {found->id, found->serial, found->address}) {
    EXPECT_EQ(Camera::open(name).info().model, "Fake") << name;
  }
  EXPECT_TRUE(refuses([] { return Camera::open("A18"); }, {"'A18'", found->id}));
}

TEST_F(Gige, AVanishedCameraEndsTheRunAndHeldFramesStayValid) {
  const FakeGigeCamera simulator;
  Camera camera = Camera::open("127.0.0.1");
  FlowSetPool pool = pool_for(camera);
  Acquisition acquisition(camera, pool);
  const Frame held = acquisition.next();
  simulator.signal(SIGKILL);
  const auto run_on = [&] {
    while (acquisition.next()) {
    }
  };
  EXPECT_TRUE(refuses<CameraError>(run_on, {"127.0.0.1", "stopped answering"}));
  EXPECT_TRUE(is_ramp(held));
}

TEST_F(Gige, OneSimulatorHasThePort) {
  const Camera first = Camera::open("sim-gige");
  EXPECT_TRUE(refuses([] { return Camera::open("sim-gige"); }, {"127.0.0.1:3956", "Stop"}));
}

}  // namespace
}  // namespace cugrab::test
