#include <algorithm>

#include "event_text.hpp"
#include "mock_driver.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "v4l2_source.hpp"
#include "video_controls.hpp"

namespace cugrab::test {
namespace {

std::shared_ptr<MockDriver> webcam() {
  return std::make_shared<MockDriver>(
      MockModel{{{V4L2_PIX_FMT_YUYV, 16, {{640, 480}, {320, 240}, {640, 360}}},
                 {V4L2_PIX_FMT_H264, 0, {{640, 480}}},
                 {V4L2_PIX_FMT_MJPEG, 0, {{640, 480}, {1280, 720}}}}});
}

TEST(V4l2Features, SizeAndFormatMayBeSetInAnyOrder) {
  std::vector<std::pair<const char*, const char*>> settings{
      {"Height", "720"}, {"PixelFormat", "MJPEG"}, {"Width", "1280"}};
  const auto by_name = [](const auto& a, const auto& b) { return *a.first < *b.first; };
  do {
    Camera camera = webcam()->camera();
    for (const auto& [name, value] : settings) camera.set(name, value);
    EXPECT_EQ(camera.spec(), (ImageSpec{{1280, 720}, PixelFormat::rgb8}));
  } while (std::next_permutation(settings.begin(), settings.end(), by_name));
}

TEST(V4l2Features, ASideFollowsOnlyIfItWasNotSet) {
  Camera camera = webcam()->camera();
  camera.set("Width", 320);
  EXPECT_EQ(camera.size(), (Size{320, 240}));
  EXPECT_TRUE(refuses([&] { camera.set("Width", 500); }, {"Width", "640x480, 320x240, 640x360"}));
  EXPECT_EQ(camera.size(), (Size{320, 240}));
  camera.set("Height", 360);
  EXPECT_TRUE(refuses([&] { return camera.flow_set_info(); }, {"no size 320x360", "640x360"}));
}

TEST(V4l2Features, OfferOnlyTheFormatsAndRatesThatWork) {
  Camera camera = webcam()->camera();
  EXPECT_EQ(camera.feature("PixelFormat").choices, (std::vector<std::string>{"MJPEG", "YUV422_8"}));
  camera.set("AcquisitionFrameRate", 30);
  EXPECT_TRUE(refuses([&] { camera.set("AcquisitionFrameRate", 60); }, {"500, 250, 100, 30 Hz"}));
  camera.set("Width", 320);
  EXPECT_EQ(camera.get<double>("AcquisitionFrameRate"), 30);

  const auto only_h264 = std::make_shared<MockDriver>(MockModel{{{V4L2_PIX_FMT_H264, 0}}});
  EXPECT_TRUE(refuses([&] { return only_h264->camera(); }, {"none of the camera's formats: H264"}));
  const auto h264_first = std::make_shared<MockDriver>(MockModel{{{V4L2_PIX_FMT_H264, 0}, {}}});
  EXPECT_EQ(h264_first->camera().format(), PixelFormat::mono8);
}

TEST(V4l2Features, ARunWarnsOfLimitedRangeYuvAndOfARateThatWasLost) {
  MockModel model{{{}, {V4L2_PIX_FMT_YUYV, 16}}};
  model.formats.back().top_rate_hz = 30;
  Camera camera = std::make_shared<MockDriver>(model)->camera();
  camera.set("AcquisitionFrameRate", 250);
  camera.set("PixelFormat", "YUV422_8");
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 2);
  EventText events;
  const Acquisition acquisition(camera, pool, {}, events.options());
  EXPECT_TRUE(
      eventually([&] { return events.has("from 16 to 235") && events.has("runs at 30 Hz"); }));
}

TEST(V4l2Features, ControlsHaveStandardNamesAndUnits) {
  const auto driver = webcam();
  Camera camera = driver->camera();
  EXPECT_EQ(camera.get("ExposureAuto"), "Continuous");
  EXPECT_TRUE(refuses([&] { camera.set("ExposureTime", 2500); }, {"automatic mode"}));
  camera.set("ExposureAuto", "Off");
  camera.set("ExposureTime", 2500);
  camera.set("Gain", 40);
  camera.set("Brightness", -5);
  EXPECT_EQ(driver->control(V4L2_CID_EXPOSURE_ABSOLUTE), 25);
  EXPECT_EQ(driver->control(V4L2_CID_GAIN), 40);
  EXPECT_EQ(driver->control(V4L2_CID_BRIGHTNESS), -5);
  EXPECT_TRUE(refuses([&] { camera.set("Brightness", 65); }, {"from -64 to 64"}));

  const TempDir folder;
  camera.set("PixelFormat", "MJPEG");
  camera.set("Width", 1280);
  camera.save(folder / "saved.pfs");
  Camera other = webcam()->camera();
  EXPECT_TRUE(other.load(folder / "saved.pfs").empty());
  EXPECT_EQ(other.settings(), camera.settings());
  EXPECT_EQ(other.get<double>("ExposureTime"), 2500);
  EXPECT_EQ(other.size(), (Size{1280, 720}));
}

TEST(V4l2Features, ATegrasControlsHaveStandardNamesAndUnits) {
  MockModel model{{{V4L2_PIX_FMT_SRGGB12, 16}}};
  model.tegra_chip = "tegra234";
  const auto driver = std::make_shared<MockDriver>(model);
  Camera camera = driver->camera();
  camera.set("ExposureTime", 2500);
  camera.set("Gain", 32);
  camera.set("AcquisitionFrameRate", 29.5);
  EXPECT_EQ(driver->control(detail::tegra_exposure), 2500);
  EXPECT_EQ(driver->control(detail::tegra_gain), 32);
  EXPECT_EQ(driver->control(detail::tegra_frame_rate), 29'500'000);
  camera.set("SampleShift", 5);
  EXPECT_TRUE(refuses([&] { return camera.format(); }, {"at most 4 for BayerRG12"}));
}

TEST(V4l2Features, ADriversTextStaysText) {
  MockModel model;
  model.card = "</Value> & <Camera>";
  const Camera camera = std::make_shared<MockDriver>(model)->camera();
  EXPECT_EQ(camera.get("DeviceModelName"), model.card);
  EXPECT_TRUE(mentions(camera.feature("Control3DNoise").description, {"3D <noise> &"}));
  EXPECT_EQ(camera.get<int>("Width"), 64);
  EXPECT_EQ(camera.get<int>("Width6400"), 1);
}

TEST(V4l2Opening, NamesTheCauseOfAFailure) {
  EXPECT_TRUE(refuses([] { return Camera::open("/dev/video-none"); }, {"no such device"}));
  EXPECT_TRUE(refuses([] { return Camera::open("/dev/null"); }, {"not a V4L2 video device"}));

  const auto driver = webcam();
  driver->occupy();
  Camera camera = driver->camera();
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 2);
  EXPECT_TRUE(refuses([&] { camera.set("Width", 320); }, {"in use"}));
  EXPECT_TRUE(refuses([&] { return Acquisition(camera, pool); }, {"in use"}));

  ASSERT_EQ(detail::list_v4l2_cameras(*driver).size(), 1U);
  EXPECT_EQ(detail::list_v4l2_cameras(*driver).front().problem, "");
  driver->deny();
  EXPECT_TRUE(refuses([&] { return driver->camera(); }, {"usermod -aG video"}));
  const CameraInfo listed = detail::list_v4l2_cameras(*driver).at(0);
  EXPECT_EQ(std::tuple(listed.id, listed.model, listed.transport, listed.lacks_permission),
            std::tuple("/dev/video0", "Mock camera", "v4l2", true));
}

}  // namespace
}  // namespace cugrab::test
