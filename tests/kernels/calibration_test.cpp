#include <opencv2/core.hpp>

#include "cugrab/undistort.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

constexpr const char* ros =
    "image_width: 640\nimage_height: 480\ncamera_name: left\n"
    "camera_matrix:\n  rows: 3\n  cols: 3\n  data: [500.5, 0, 320, 0, 510, 240, 0, 0, 1]\n"
    "distortion_model: plumb_bob\n"
    "distortion_coefficients:\n  rows: 1\n  cols: 5\n  data: [-0.25, 0.125, 1e-3, 0, 0.5]\n";

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
  return text;
}

void expect_the_lens(const std::filesystem::path& path) {
  const Calibration lens = read_calibration(path);
  EXPECT_EQ(lens.size, (Size{640, 480})) << path;
  EXPECT_EQ((std::array{lens.fx, lens.fy, lens.cx, lens.cy}),
            (std::array{500.5, 510.0, 320.0, 240.0}));
  EXPECT_EQ(lens.distortion, (std::array<double, 8>{-0.25, 0.125, 0.001, 0, 0.5}));
}

TEST(CalibrationFile, AsOpenCvAndRosWriteIt) {
  const TempDir folder;
  for (const char* name : {"a.yml", "a.xml", "a.json"}) {
    cv::FileStorage file((folder / name).string(), cv::FileStorage::WRITE);
    file << "image_width" << 640 << "image_height" << 480;
    file << "camera_matrix" << cv::Mat(cv::Matx33d(500.5, 0, 320, 0, 510, 240, 0, 0, 1));
    file << "distortion_coefficients"
         << cv::Mat(cv::Matx<double, 5, 1>(-0.25, 0.125, 0.001, 0, 0.5));
    file.release();
    expect_the_lens(folder / name);
  }
  expect_the_lens(folder.write("ros.yaml", ros));
  expect_the_lens(folder.write("returns.yaml", replaced(ros, "\n", "\r")));
  expect_the_lens(folder.write("edited.yaml", "\xEF\xBB\xBF" + replaced(ros, "\n", "\r\n")));
}

TEST(CalibrationFile, FaultsAreNamed) {
  const TempDir folder;
  const auto reading = [&](const std::string& text) {
    return [path = folder.write("lens.yaml", text)] { return read_calibration(path); };
  };
  EXPECT_TRUE(refuses(reading(""), {"lens.yaml", "camera_matrix"}));
  EXPECT_TRUE(refuses(reading(std::string(ros, 110)), {"lens.yaml"}));
  EXPECT_TRUE(refuses(reading(replaced(ros, "plumb_bob", "equidistant")), {"fisheye has 4"}));
  EXPECT_TRUE(refuses(reading(replaced(ros, "plumb_bob", "fov")), {"fov"}));
  EXPECT_TRUE(refuses(reading(replaced(ros, "510", "abc")), {"no number"}));
  for (const std::string start : {"", "# YAML\n"}) {
    const char* gap = R"({"K": [9, 0, 4, 0, 9, 3, 0, 0, 1], "D": [null, 0.1, 0, 0, 0]})";
    EXPECT_TRUE(refuses(reading(start + gap), {"no number"}));
  }
  EXPECT_TRUE(refuses(reading(std::string(17U << 20U, ' ')), {"larger"}));
  EXPECT_TRUE(refuses(
      [&] {
        return Undistort(Device::open("cpu"), {{64, 48}, PixelFormat::mono8}, reading(ros)());
      },
      {"640x480", "64x48"}));
}

}  // namespace
}  // namespace cugrab::test
