// These tests need the devices that scripts/check-v4l2 sets up with the kernel's vivid driver.

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cugrab/cugrab.hpp"
#include "event_text.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/process.hpp"
#include "v4l2_source.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* single_planar = "/dev/video0";
constexpr const char* multi_planar = "/dev/video1";
constexpr const char* contiguous = "/dev/video2";

class Vivid : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("CUGRAB_TEST_VIVID") == nullptr) GTEST_SKIP() << "run scripts/check-v4l2";
  }

  /// Opens a camera that sends small pictures of one colour. The driver keeps its settings from one
  /// test to the next.
  static Camera open(const char* path, const char* format = "Mono8",
                     const char* colour = "100White") {
    Camera camera = Camera::open(path);
    camera.set("PixelFormat", format);
    camera.set("Width", 320);
    camera.set("AcquisitionFrameRate", 30);
    camera.set("TestPattern", colour);
    camera.set("OSDTextMode", "None");
    camera.set("PercentageOfDroppedBuffers", 0);
    return camera;
  }

  static FlowSetPool pool_for(const Camera& camera, std::size_t buffers = 4) {
    return {Device::open("cpu"), camera.flow_set_info(), buffers};
  }

  static Frame take(Acquisition& acquisition) {
    Frame frame = acquisition.wait_for(30s).frame;
    if (!frame) throw std::runtime_error("no frame has come.");
    return frame;
  }

  static Outcome command(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "cugrab");
    return Process(std::move(arguments)).wait();
  }

  EventText events_;
};

TEST_F(Vivid, OnlyCaptureDevicesAreListedAndOpened) {
  std::vector<std::string> ids;
  for (const CameraInfo& camera : detail::list_v4l2_cameras()) {
    ids.push_back(camera.id);
    EXPECT_EQ(camera.model + camera.transport + camera.problem, "vividv4l2");
  }
  EXPECT_EQ(ids, (std::vector<std::string>{single_planar, multi_planar, contiguous}));
  EXPECT_TRUE(refuses([] { return Camera::open("/dev/video3"); }, {"captures no video"}));
  const TempDir folder;
  std::filesystem::create_symlink(multi_planar, folder / "link");
  EXPECT_EQ(Camera::open((folder / "link").string()).info().model, "vivid");
}

TEST_F(Vivid, EachMethodDeliversThePictureAndSparesHeldFrames) {
  for (const auto& [path, choice, method] :
       {std::tuple(single_planar, "Auto", CaptureMethod::user_pointers),
        std::tuple(multi_planar, "Auto", CaptureMethod::user_pointers),
        std::tuple(multi_planar, "DriverBuffers", CaptureMethod::driver_buffers),
        std::tuple(contiguous, "Auto", CaptureMethod::driver_buffers),
        std::tuple(single_planar, "Copy", CaptureMethod::copy)}) {
    SCOPED_TRACE(std::string(path) + " " + choice);
    Camera camera = open(path);
    camera.set("CaptureMethod", choice);
    FlowSetPool pool = pool_for(camera);
    const Frame held = Acquisition(camera, pool, {}, events_.options()).next();
    camera.set("TestPattern", "100Black");
    Acquisition acquisition(camera, pool, {}, events_.options());
    for (int i = 0; i < 6; ++i) {
      const Frame frame = take(acquisition);
      EXPECT_LE(cv::norm(to_mat(frame.host()), cv::NORM_INF), 16);
      EXPECT_LT(
          std::chrono::abs(frame.info().arrival.time_since_epoch() - frame.info().camera_time),
          10s);
    }
    EXPECT_GE(cv::mean(to_mat(held.host()))[0], 235);
    EXPECT_EQ(acquisition.capture_method(), method);
  }
}

TEST_F(Vivid, EveryFormatShowsRedAsRed) {
  const Device cpu = Device::open("cpu");
  Camera camera = open(multi_planar, "RGB8", "100Red");
  camera.set("RowAlignment", 256);
  const std::vector<std::string> formats = camera.feature("PixelFormat").choices;
  EXPECT_GE(formats.size(), 30U);
  for (const std::string& format : formats) {
    SCOPED_TRACE(format);
    camera.set("PixelFormat", format);
    FlowSetPool pool = pool_for(camera, 2);
    const Frame frame = Acquisition(camera, pool, {}, events_.options()).next();
    EXPECT_EQ(frame.host().pitch() % 256, 0U);
    if (to_string(camera.format()).rfind("Mono", 0) == 0) {
      const double full_scale = (1 << bit_depth(camera.format())) - 1;
      EXPECT_NEAR(cv::mean(to_mat(frame.host()))[0] / full_scale, 0.3, 0.1);
      // The last sample of planar YUV is a red difference, which is then near its top.
      const Lease part = frame.part(frame.part_count() - 1);
      const ImageView last = part.host();
      EXPECT_TRUE(frame.part_count() == 1 || last.row(last.height() - 1)[last.width() - 1] > 230);
      continue;
    }
    const int depth = bit_depth(camera.format());
    Image converted(cpu, {camera.size(), parse_pixel_format("RGB" + std::to_string(depth))});
    if (format.rfind("Bayer", 0) == 0) {
      demosaic(frame.host(), converted);
    } else {
      rgb(frame.host(), converted);
    }
    const cv::Scalar mean = cv::mean(to_mat(converted.host())) / ((1 << depth) - 1.0);
    EXPECT_GT(mean[0], 0.9);
    EXPECT_LT(mean[1] + mean[2], 0.1);
  }
}

TEST_F(Vivid, DroppedAndDamagedBuffersAreCounted) {
  Camera camera = open(single_planar);
  FlowSetPool pool = pool_for(camera, 8);
  Acquisition acquisition(camera, pool, {}, events_.options());
  const std::uint64_t first = take(acquisition).info().id;
  camera.execute("InjectV4L2BUFFLAGERROR");
  ASSERT_TRUE(eventually([&] { return take(acquisition) && acquisition.counts().incomplete > 0; }));
  camera.set("PercentageOfDroppedBuffers", 50);
  const std::uint64_t lost_before = acquisition.counts().lost;
  FrameInfo last;
  for (int i = 0; i < 40; ++i) last = take(acquisition).info();
  acquisition.stop();
  EXPECT_EQ(last.sequence, last.id - first);
  EXPECT_GE(acquisition.counts().lost - lost_before, 8U);
  EXPECT_EQ(acquisition.counts().incomplete, 1U);
}

TEST_F(Vivid, IdsRiseThroughTheSequencesWrap) {
  Camera camera = open(single_planar);
  camera.set("AcquisitionFrameRate", 60);
  camera.set("WrapSequenceNumber", true);
  FlowSetPool pool = pool_for(camera, 8);
  {
    Acquisition acquisition(camera, pool, {}, events_.options());
    const std::uint64_t first = take(acquisition).info().id;
    EXPECT_GT(first, 0xFFFFFF00U);
    FrameInfo last;
    while (last.id < 0x100000002U && last.sequence < 1000) last = take(acquisition).info();
    EXPECT_EQ(last.sequence, last.id - first);
    EXPECT_GT(last.id, 0x100000000U);
  }
  camera.set("WrapSequenceNumber", false);
}

TEST_F(Vivid, TheStreamComesBackAfterADisconnectionOrAFatalError) {
  for (const auto& [path, fault] : {std::pair(single_planar, "Disconnect"),
                                    std::pair(multi_planar, "InjectFatalStreamingError"),
                                    std::pair(contiguous, "InjectFatalStreamingError")}) {
    SCOPED_TRACE(std::string(path) + " " + fault);
    Camera camera = open(path);
    FlowSetPool pool = pool_for(camera);
    EventText events;
    Acquisition acquisition(camera, pool, {}, events.options());
    EXPECT_TRUE(take(acquisition));
    camera.execute(fault);
    ASSERT_TRUE(eventually([&] { return take(acquisition).info().connection == 1; }));
    const Frame frame = take(acquisition);
    EXPECT_GE(cv::mean(to_mat(frame.host()))[0], 235);
    EXPECT_TRUE(events.has("stopped answering"));
    EXPECT_FALSE(events.has("has not taken a setting back"));
    EXPECT_GE(acquisition.uncounted_gaps(), 1U);
  }
}

TEST_F(Vivid, RefusalsNameTheirCause) {
  Camera camera = open(single_planar);
  EXPECT_TRUE(refuses([&] { camera.set("Width", 321); }, {"320x180"}));
  FlowSetPool pool = pool_for(camera);
  camera.execute("InjectVIDIOCSTREAMONError");
  EXPECT_TRUE(refuses<CameraError>([&] { return Acquisition(camera, pool); }, {"could not start"}));

  Acquisition acquisition(camera, pool, {}, events_.options());
  Camera second = Camera::open(single_planar);
  FlowSetPool other = pool_for(second);
  EXPECT_TRUE(refuses([&] { return Acquisition(second, other); }, {"in use"}));
  for (int i = 0; i < 6; ++i) EXPECT_TRUE(take(acquisition));
}

TEST_F(Vivid, SettingsFilesRestoreTheControls) {
  const TempDir folder;
  Camera camera = open(single_planar, "BayerRG10");
  camera.set("GainAuto", "Off");
  camera.set("Gain", 77);
  camera.set("Integer64Bits", -5'000'000'000);
  camera.save(folder / "saved.pfs");
  const std::string saved = camera.settings();
  camera.set("PixelFormat", "RGB8");
  camera.set("Width", 1280);
  camera.set("Integer64Bits", 1);
  camera.set("GainAuto", "Continuous");
  EXPECT_TRUE(camera.load(folder / "saved.pfs").empty());
  EXPECT_EQ(camera.settings(), saved);
  EXPECT_EQ(camera.get<std::int64_t>("Integer64Bits"), -5'000'000'000);
}

TEST_F(Vivid, TheCommandReportsTheMethodAndItsRecordingReplays) {
  static_cast<void>(open(contiguous, "YUV422_8"));
  const TempDir folder;
  const std::string recording = (folder / "recording").string();
  const Outcome text =
      command({"grab", "-c", contiguous, "-n", "3", "--buffers", "8", "--record", recording});
  EXPECT_EQ(text.status, 0) << text.err;
  EXPECT_TRUE(mentions(text.out, {"320x180 YUV422_8", "Capture  driver-buffers"}));
  EXPECT_EQ(Camera::open("file:" + recording).spec(),
            (ImageSpec{{320, 180}, PixelFormat::yuv422_yuyv}));

  const Outcome json =
      command({"grab", "-c", multi_planar, "--set", "PixelFormat=NV12M", "-n", "3", "--json"});
  ASSERT_EQ(json.status, 0) << json.err;
  EXPECT_EQ(nlohmann::json::parse(json.out)["cameras"][0]["capture_method"], "user-pointers");
}

}  // namespace
}  // namespace cugrab::test
