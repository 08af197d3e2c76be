#include "cugrab/cugrab.hpp"
#include "event_text.hpp"
#include "mock_driver.hpp"
#include "support/allocation_counter.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;
using UserPointers = MockModel::UserPointers;

std::shared_ptr<MockDriver> driver_with(UserPointers user_pointers) {
  MockModel model;
  model.user_pointers = user_pointers;
  return std::make_shared<MockDriver>(model);
}

std::shared_ptr<MockDriver> tegra_driver(const char* chip, Size size = {64, 16}) {
  MockModel model{{{V4L2_PIX_FMT_SRGGB10, 16, {size}}}};
  model.tegra_chip = chip;
  return std::make_shared<MockDriver>(model);
}

class V4l2Capture : public TargetTest {
 protected:
  /// Takes more frames than the pool has buffers, reads each on a stream, and returns the method.
  std::optional<CaptureMethod> capture(MockDriver& driver, Camera& camera, FlowSetPool& pool) {
    Acquisition acquisition(camera, pool);
    Stream stream(device());
    Image copied(device(), camera.spec());
    for (std::uint64_t id = 0; id < pool.size() + 3; ++id) {
      driver.send();
      const Frame frame = acquisition.next();
      copy(frame.on(stream), copied, stream);
      EXPECT_EQ(frame.info().id, id);
      EXPECT_TRUE(is_uniform(copied.host(), id));
    }
    return acquisition.capture_method();
  }

  std::optional<CaptureMethod> capture(MockDriver& driver, std::size_t buffers = 4) {
    Camera camera = driver.camera();
    FlowSetPool pool(device(), camera.flow_set_info(), buffers, memory());
    return capture(driver, camera, pool);
  }

  /// A program that names a kind of memory which the driver's buffers cannot be gets that kind.
  [[nodiscard]] static CaptureMethod without_user_pointers() {
    const bool is_own_kind = memory() == Memory::mapped || memory() == Memory::managed ||
                             memory() == Memory::write_combined;
    return is_own_kind ? CaptureMethod::copy : CaptureMethod::driver_buffers;
  }
};

TEST_P(V4l2Capture, TakesTheBestMethodThatTheDriverAllows) {
  EXPECT_EQ(capture(*driver_with(UserPointers::taken)), CaptureMethod::user_pointers);
  EXPECT_EQ(capture(*driver_with(UserPointers::not_offered)), without_user_pointers());
  EXPECT_EQ(capture(*driver_with(UserPointers::refused_when_queued)), without_user_pointers());
}

TEST_P(V4l2Capture, ServesPoolsThatAreLargerOrSmallerThanTheDriversQueue) {
  EXPECT_EQ(capture(*driver_with(UserPointers::taken), 40), CaptureMethod::user_pointers);
  EXPECT_EQ(capture(*driver_with(UserPointers::not_offered), 40), CaptureMethod::copy);
  MockModel greedy;
  greedy.fewest_buffers = 3;
  EXPECT_EQ(capture(*std::make_shared<MockDriver>(greedy), 2), CaptureMethod::copy);
}

TEST_P(V4l2Capture, CopiesWhereCudaCannotRegisterTheDriversBuffers) {
  MockModel model;
  model.user_pointers = UserPointers::not_offered;
  model.maps_read_only = true;
  const bool uses_cuda = GetParam().device.rfind("cuda", 0) == 0;
  EXPECT_EQ(capture(*std::make_shared<MockDriver>(model)),
            uses_cuda ? CaptureMethod::copy : without_user_pointers());
}

TEST_P(V4l2Capture, CopiesIntoAProgramsOwnMemory) {
  const auto driver = driver_with(UserPointers::not_offered);
  Camera camera = driver->camera();
  FlowSetPool pool(camera.flow_set_info(), 3, [&](const FlowInfo& flow) {
    return Buffer(device(), flow.size_bytes, memory());
  });
  EXPECT_EQ(capture(*driver, camera, pool), CaptureMethod::copy);
}

TEST_P(V4l2Capture, RefitsAPoolOfTheDriversBuffersAfterAChangeOfSize) {
  const auto driver = driver_with(UserPointers::not_offered);
  Camera camera = driver->camera();
  FlowSetPool pool(device(), camera.flow_set_info(), 3, memory());
  EXPECT_EQ(capture(*driver, camera, pool), without_user_pointers());
  EXPECT_EQ(capture(*driver, camera, pool), without_user_pointers());
  camera.set("Width", 32);
  EXPECT_EQ(capture(*driver, camera, pool), CaptureMethod::copy);
  pool.refit(camera.flow_set_info());
  EXPECT_EQ(capture(*driver, camera, pool), without_user_pointers());
}

TEST_P(V4l2Capture, UnpacksMipiRows) {
  const auto driver =
      std::make_shared<MockDriver>(MockModel{{{V4L2_PIX_FMT_SGRBG10P, 10, {{4, 2}}}}});
  Camera camera = driver->camera();
  EXPECT_EQ(camera.get("PixelFormat"), "BayerGR10Mipi");
  FlowSetPool pool(device(), camera.flow_set_info(), 2, memory());
  Acquisition acquisition(camera, pool);
  driver->send({{1, 2, 3, 255, 0b11'10'01'00, 0, 0, 0, 0, 0b00'00'00'11}});
  Stream stream(device());
  Image samples(device(), {{4, 2}, PixelFormat::bayer_gr10});
  const Frame frame = acquisition.next();
  unpack(frame.on(stream), samples, stream);
  const cv::Mat expected = (cv::Mat_<std::uint16_t>(2, 4) << 4, 9, 14, 1023, 3, 0, 0, 0);
  EXPECT_TRUE(same_pixels(samples.host(), expected));
}

CUGRAB_ON_TARGETS(V4l2Capture, pool_targets());

/// Runs an acquisition on the CPU, whose frames the test sends one at a time.
struct MockRun {
  explicit MockRun(std::shared_ptr<MockDriver> made, const char* method = "Auto")
      : driver(std::move(made)), camera(driver->camera()) {
    camera.set("CaptureMethod", method);
  }

  void start() {
    pool.emplace(Device::open("cpu"), camera.flow_set_info(), 4);
    acquisition.emplace(camera, *pool, Until(), events.options());
  }

  Frame take(const MockDriver::Shot& shot = {}) {
    driver->send(shot);
    return acquisition->next();
  }

  std::shared_ptr<MockDriver> driver;
  Camera camera;
  EventText events;
  std::optional<FlowSetPool> pool;
  std::optional<Acquisition> acquisition;
};

constexpr std::array<const char*, 3> every_method{"Auto", "DriverBuffers", "Copy"};

TEST(V4l2Counts, CountGapsErrorsAndShortBuffersAcrossAWrap) {
  for (const char* method : every_method) {
    MockRun run(driver_with(UserPointers::taken), method);
    run.start();
    run.driver->set_sequence(0xFFFFFFFD);
    const FrameInfo first = run.take().info();
    run.driver->lose(4);
    run.driver->send({{}, true});
    run.driver->send({{}, false, 1});
    const FrameInfo last = run.take().info();
    EXPECT_EQ(last.id - first.id, 7U) << method;
    EXPECT_EQ(last.camera_time - first.camera_time, 14ms);
    const FrameCounts counts = run.acquisition->counts();
    EXPECT_EQ(std::tuple(counts.sent, counts.delivered, counts.lost, counts.incomplete),
              std::tuple(8U, 2U, 4U, 2U));
    EXPECT_EQ(run.acquisition->uncounted_gaps(), 0U);
  }
}

TEST(V4l2Counts, ATegrasHiddenLossAndRestartAreUncountedGaps) {
  MockRun run(tegra_driver("tegra234"));
  run.start();
  EXPECT_EQ(run.take().info().camera_time, 100s - 29s + 2ms);
  EXPECT_TRUE(run.take());
  EXPECT_EQ(run.acquisition->uncounted_gaps(), 0U);
  run.driver->lose(1);
  EXPECT_EQ(run.take().info().id, 2U);
  EXPECT_TRUE(run.take());
  EXPECT_EQ(run.acquisition->uncounted_gaps(), 1U);
  EXPECT_TRUE(eventually([&] { return run.events.has("went uncounted"); }));
  run.driver->set_sequence(0);
  EXPECT_EQ(run.take().info().id, 4U);
  EXPECT_EQ(run.acquisition->uncounted_gaps(), 2U);
}

TEST(V4l2Counts, APauseIsALossOnlyIfTheDriverHadNoBuffer) {
  MockRun run(driver_with(UserPointers::taken));
  run.start();
  const auto pause_without_numbers = [&](std::uint32_t next) {
    run.driver->lose(3);
    run.driver->set_sequence(next);
  };
  std::vector<Frame> held;
  held.push_back(run.take());
  pause_without_numbers(1);
  while (held.size() < 4) held.push_back(run.take());
  EXPECT_EQ(run.acquisition->uncounted_gaps(), 0U);
  pause_without_numbers(4);
  held.clear();
  EXPECT_TRUE(run.take());
  EXPECT_EQ(run.acquisition->uncounted_gaps(), 1U);
}

TEST(V4l2Recovery, FindsTheCameraUnderAnotherPathAndRestoresItsSettings) {
  for (const char* method : every_method) {
    MockRun run(driver_with(UserPointers::taken), method);
    run.camera.set("Width", 32);
    run.camera.set("Height", 8);
    run.camera.set("AcquisitionFrameRate", 100);
    run.camera.set("ExposureAuto", "Off");
    run.start();
    run.camera.set("ExposureTime", 700);
    EXPECT_TRUE(run.take());
    const Frame held = run.take();
    run.driver->unplug();
    ASSERT_TRUE(eventually([&] { return run.events.has("stopped answering"); })) << method;
    run.driver->plug_in("/dev/video7");
    const Frame frame = run.take();
    EXPECT_EQ(frame.info().connection, 1U);
    EXPECT_EQ(frame.spec().size, (Size{32, 8}));
    EXPECT_TRUE(is_uniform(frame.host(), 0));
    EXPECT_TRUE(is_uniform(held.host(), 1));
    EXPECT_EQ(run.driver->control(V4L2_CID_EXPOSURE_ABSOLUTE), 7);
    EXPECT_EQ(run.camera.get<double>("AcquisitionFrameRate"), 100);
  }
}

TEST(V4l2Tegra, AlignsRowsUnlessThatIsOverridden) {
  MockRun run(tegra_driver("tegra210", {40, 2}));
  EXPECT_EQ(run.camera.get<int>("LinePitch"), 128);
  run.camera.set("RowAlignment", 1);
  EXPECT_EQ(run.camera.get<int>("LinePitch"), 80);
  run.camera.set("RowAlignment", 256);
  run.start();
  MockDriver::Shot shot{std::vector<std::uint8_t>(512)};
  shot.bytes[256] = 7;
  const Frame frame = run.take(shot);
  EXPECT_EQ(frame.host().pitch(), 256U);
  EXPECT_EQ(frame.host().row(1)[0], 7);
}

TEST(V4l2Tegra, UndoesEachBoardsShiftUnlessThatIsOverridden) {
  struct Case {
    const char* chip;
    int chosen_shift;
    std::uint16_t sent;  ///< It is the sample 0x2A5, with its high bits repeated below.
    PixelFormat format;
    std::uint16_t delivered;
  };
  for (const Case& board : {Case{"tegra210", -1, 0x02A5, PixelFormat::bayer_rg10, 0x02A5},
                            Case{"tegra186", -1, 0x2A5A, PixelFormat::bayer_rg10, 0x02A5},
                            Case{"tegra234", -1, 0xA96A, PixelFormat::bayer_rg16, 0xA96A},
                            Case{"tegra194", 5, 0x54B5, PixelFormat::bayer_rg10, 0x02A5}}) {
    for (const char* method : every_method) {
      MockRun run(tegra_driver(board.chip, {32, 2}), method);
      run.camera.set("SampleShift", board.chosen_shift);
      run.start();
      const cv::Mat sent(2, 32, CV_16U, cv::Scalar(board.sent));
      const Frame frame = run.take({{sent.datastart, sent.dataend}});
      EXPECT_EQ(frame.spec().format, board.format) << board.chip;
      EXPECT_TRUE(same_pixels(frame.host(), cv::Mat(2, 32, CV_16U, cv::Scalar(board.delivered))))
          << board.chip << ' ' << method;
    }
  }
}

TEST(V4l2FrameLoop, AllocatesNothingOnAnyThread) {
  for (const char* method : every_method) {
    MockRun run(tegra_driver("tegra186"), method);
    const std::uint64_t before_start = allocations();
    run.start();
    EXPECT_TRUE(run.take());
    const std::uint64_t running = allocations();
    for (int i = 0; i < 200; ++i) static_cast<void>(run.take());
    EXPECT_EQ(allocations() - running, 0U) << method;
    EXPECT_GT(running, before_start);
  }
}

}  // namespace
}  // namespace cugrab::test
