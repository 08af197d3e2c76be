#include <fmt/format.h>

#include <csignal>

#include "command.hpp"
#include "cugrab/cugrab.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using namespace std::string_literals;
using Names = std::vector<std::string>;

class Grab : public CommandTest {
 protected:
  cv::Mat add_image(const char* name, Size size, PixelFormat format) const {
    cv::Mat pixels = random_pixels(size, format);
    const Image image = to_image(pixels, format, Device::open("cpu"));
    write_image(folder_ / name, image.host());
    return pixels;
  }

  [[nodiscard]] testing::AssertionResult holds(const std::string& name,
                                               const cv::Mat& expected) const {
    const Image image = read_image(folder_ / name);
    return same_pixels(image.host(), expected) << " of " << name;
  }
};

/// Runs on each device and memory kind that the command line can name.
class GrabOn : public Grab, public testing::WithParamInterface<Target> {
 protected:
  void SetUp() override {
    Grab::SetUp();
    if (GetParam().device == "cuda") require_gpu();
  }

  static std::string grab(const std::string& arguments) {
    return fmt::format("cugrab grab --device {} --memory {} {}", GetParam().device,
                       to_string(GetParam().memory), arguments);
  }
};

cv::Mat ramp(int phase) {
  cv::Mat pixels(512, 512, CV_8U);
  for (int y = 0; y < pixels.rows; ++y) {
    for (int x = 0; x < pixels.cols; ++x)
      pixels.at<uchar>(y, x) = static_cast<uchar>((x + y + phase) % 255);
  }
  return pixels;
}

TEST_P(GrabOn, DebiansGigeSimulatorGivesItsExactRamp) {
  const FakeGigeCamera simulator;
  const auto report = run_json(grab("-c 127.0.0.1 -n 3 -p none -o %d.pgm"));
  const auto& camera = report["cameras"][0];
  const int missed = camera["lost"].get<int>() + camera["incomplete"].get<int>();
  int id = 65400;
  for (const char* name : {"0.pgm", "1.pgm", "2.pgm"}) {
    for (++id; id < 65403 + missed && !holds(name, ramp(id));) ++id;
    EXPECT_TRUE(holds(name, ramp(id)));
  }
  // With `auto`, a pipeline may find it quicker to read a staged pool in place.
  if (GetParam().memory == Memory::automatic && report["memory"] == "mapped") return;
  EXPECT_EQ(report["memory"],
            to_string(Device::open(GetParam().device).resolve(GetParam().memory)));
}

TEST_P(GrabOn, RealImagesGiveOpenCvsSobel) {
  const auto images = real_files({".png", ".pgm"});
  if (images.empty()) GTEST_SKIP() << no_real_data;
  std::filesystem::create_directory(folder_ / "in");
  for (std::size_t i = 0; i < images.size(); ++i) {
    std::filesystem::create_symlink(
        images[i], folder_ / fmt::format("in/{}{}", i, images[i].extension().string()));
  }
  EXPECT_EQ(run_json(grab("-c file:in -o out/%d.pgm"))["cameras"][0]["saved"], images.size());
  for (std::size_t i = 0; i < images.size(); ++i) {
    const Image in = read_image(images[i]);
    EXPECT_TRUE(
        holds(fmt::format("out/{}.pgm", i), reference_sobel(reference_gray(to_mat(in.host())), 8)));
  }
}

CUGRAB_ON_TARGETS(GrabOn, shipped_targets());

TEST_F(Grab, ReportsInJson) {
  const auto report = run_json("cugrab grab -c sim-gige --set Width=320 --set Height=240 -n 10");
  EXPECT_EQ(report["device"], Device::open().info().id);
  EXPECT_GT(report["seconds"], 0);
  const auto& camera = report.at("cameras").at(0);
  EXPECT_EQ(camera["id"], "sim-gige");
  EXPECT_EQ(camera["delivered"], 10);
  for (const char* count : {"lost", "incomplete", "skipped", "unsaved", "reconnects"}) {
    EXPECT_TRUE(camera.at(count).is_number_unsigned()) << count;
  }
  EXPECT_GT(camera["fps"], 0);
  const auto& latency = camera.at("latency_us");
  EXPECT_GT(latency["p50"], 0);
  EXPECT_LE(latency["p50"], latency["p99"]);
  EXPECT_LE(latency["p99"], latency["max"]);
}

TEST_F(Grab, SummarizesAndSaysWhichDeviceItChose) {
  const Outcome outcome = run(grab_counter + "--seconds 0.1 -o last.npy"s);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.out,
                       {"64x48 Mono8", "delivered", "lost", " memory", "1 frame to last.npy"}));
  EXPECT_TRUE(mentions(outcome.err, {Device::open().info().reason}));
  EXPECT_EQ(outcome.err.find('\r'), std::string::npos);
}

TEST_F(Grab, ShowsAStatusLineOnATerminal) {
  const Outcome outcome = run(fmt::format("script -qec '{} --seconds 1' /dev/null", grab_counter));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.out, {" frames  ", "\r\033[K", "delivered"}));
}

TEST_F(Grab, StagesChainAndConvertColourThemselves) {
  const cv::Mat colour = add_image("in.ppm", {33, 21}, PixelFormat::rgb12);
  const cv::Mat mono = reference_gray(colour);
  run_json("cugrab grab -c file:in.ppm -p none -o none.ppm");
  run_json("cugrab grab -c file:in.ppm -p gray -o gray.pgm");
  run_json("cugrab grab -c file:in.ppm -p ' sobel norm=l2|sobel ' -o twice.pgm");
  EXPECT_TRUE(holds("none.ppm", colour));
  EXPECT_TRUE(holds("gray.pgm", mono));
  EXPECT_TRUE(holds("twice.pgm", reference_sobel(reference_sobel(mono, 12, Norm::l2), 12)));
}

TEST_F(Grab, ANameWithoutANumberGetsTheLastFrame) {
  add_image("in/1.png", {8, 8}, PixelFormat::mono8);
  const cv::Mat last = add_image("in/2.png", {5, 3}, PixelFormat::mono16);
  run_json("cugrab grab -c file:in -p none -o new/last.png");
  EXPECT_TRUE(holds("new/last.png", last));
}

TEST_F(Grab, AnOutputNameIsNeverAFormatString) {
  run_json(grab_counter + "-n 2 -o '%s%n{}{0} %5.2f 100%% %03d.raw'"s);
  EXPECT_EQ(folder_.names(),
            (Names{"%s%n{}{0} %5.2f 100% 000.raw", "%s%n{}{0} %5.2f 100% 001.raw"}));
}

TEST_F(Grab, AFileWaitsForASlowReaderAndLosesNothing) {
  const cv::Mat pixels = add_image("in.pgm", {256, 64}, PixelFormat::mono8);
  const Outcome outcome =
      run("cugrab grab -c file:in.pgm -n 100 -p none --strict -o - | (sleep 1; cat)");
  EXPECT_EQ(outcome.status, 0);
  const cv::Mat all = cv::repeat(pixels, 100, 1);
  EXPECT_TRUE(outcome.out == std::string(all.datastart, all.dataend));
}

TEST_F(Grab, ALiveCameraGoesOnAndCountsUnsavedFrames) {
  // Nothing opens the pipe that stands in for the first file until the warning has come.
  const Outcome outcome = run(
      "mkfifo {0..7}.raw; (until grep -qs unsaved log; do sleep 0.05; done; cat {0..7}.raw >/dev/null) & "s +
      grab_counter + "-n 100 -o %d.raw --strict --json 2>log");
  EXPECT_EQ(outcome.status, 3);
  const auto camera = nlohmann::json::parse(outcome.out)["cameras"][0];
  EXPECT_GT(camera["unsaved"], 0);
  EXPECT_EQ(camera["saved"].get<int>() + camera["unsaved"].get<int>(), 100);
}

TEST_F(Grab, AClosedPipeEndsTheRunQuietly) {
  const Outcome outcome = run(grab_counter + "--device cpu -o - | head -c 10"s);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err.find("pipe"), std::string::npos);
  EXPECT_EQ(outcome.out.size(), 10U);
}

TEST_F(Grab, CtrlCStopsCleanlyWithEveryFileWhole) {
  Process grab = start("exec "s + grab_counter + "-p none -o %04d.png --json");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder_ / "0003.png"); }));
  grab.signal(SIGINT);
  const Outcome outcome = grab.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["cameras"][0]["saved"], folder_.names().size());
  for (const std::string& name : folder_.names()) {
    const Image image = read_image(folder_ / name);
    EXPECT_TRUE(is_uniform(image.host(), *image.host().data())) << name;
  }
}

TEST_F(Grab, ASecondCtrlCExitsWhenStoppingHangs) {
  Process grab = start("mkfifo stuck0.raw; exec "s + grab_counter + "-o stuck%d.raw");
  ASSERT_TRUE(eventually([&] { return mentions(grab.err_so_far(), {"Using"}); }));
  ASSERT_TRUE(eventually(
      [&] { return folder_.names().size() > 1 || mentions(grab.err_so_far(), {"unsaved"}); }));
  grab.signal(SIGINT);
  ASSERT_TRUE(eventually([&] { return mentions(grab.err_so_far(), {"Ctrl-C again"}); }));
  grab.signal(SIGINT);
  EXPECT_EQ(grab.wait().status, 128 + SIGINT);
}

TEST_F(Grab, AFullDiskFailsWithNoHalfWrittenFile) {
  const Outcome outcome = run("ulimit -f 100; cugrab grab -c sim --device cpu -o %d.pgm");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"cannot write", "space"}));
  EXPECT_EQ(folder_.names(), Names{});
}

TEST_F(Grab, FramesBeforeADamagedFileAreStillSaved) {
  const cv::Mat good = add_image("in/1.png", {64, 64}, PixelFormat::mono8);
  add_image("in/2.png", {64, 64}, PixelFormat::mono8);
  std::filesystem::resize_file(folder_ / "in/2.png", 200);
  const Outcome outcome = run("cugrab grab -c file:in -p none -o %d.png");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(mentions(outcome.err, {"2.png", "damaged"}));
  EXPECT_TRUE(holds("0.png", good));
}

}  // namespace
}  // namespace cugrab::test
