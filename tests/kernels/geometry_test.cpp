// The operations that read a pixel's surroundings or move it, against OpenCV.

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "on_device.hpp"

namespace cugrab::test {
namespace {

constexpr std::array formats{PixelFormat::mono8, PixelFormat::rgb8, PixelFormat::mono12};

class Geometry : public OperationTest {};

TEST_P(Geometry, Resize) {
  for (const PixelFormat format : formats) {
    const cv::Mat pixels = random_pixels({120, 90}, format);
    for (const Size size :
         {Size{60, 45}, {53, 37}, {7, 5}, {1, 1}, {120, 90}, {333, 181}, {200, 40}}) {
      for (const auto& [filter, theirs] : {std::pair(Filter::bilinear, cv::INTER_LINEAR),
                                           {Filter::area, cv::INTER_AREA},
                                           {Filter::nearest, cv::INTER_NEAREST}}) {
        cv::Mat expected;
        cv::resize(pixels, expected, {size.width, size.height}, 0, 0, theirs);
        EXPECT_LE(largest_difference(apply<Resize>(pixels, format, ResizeOptions{size, filter}),
                                     expected),
                  1)
            << to_string(ImageSpec{size, format}) << " by filter " << theirs;
      }
    }
  }
}

TEST_P(Geometry, ALetterboxKeepsTheShape) {
  const cv::Mat pixels(10, 40, CV_8U, 9);
  for (const auto& [fit, top] : {std::pair(Fit::letterbox, 6), {Fit::corner, 0}}) {
    cv::Mat expected(16, 16, CV_8U, 114);
    expected.rowRange(top, top + 4) = 9;
    const ResizeOptions options{{16, 16}, Filter::bilinear, fit, 114};
    EXPECT_EQ(largest_difference(apply<Resize>(pixels, PixelFormat::mono8, options), expected), 0);
  }
}

TEST_P(Geometry, Blur) {
  for (const PixelFormat format : formats) {
    const cv::Mat pixels = random_pixels({150, 41}, format);
    for (const int size : {1, 3, 5, 7, 9, 11, 31}) {
      SCOPED_TRACE(to_string(format) + " by " + std::to_string(size));
      cv::Mat expected;
      for (const double sigma : {0.0, 1.7}) {
        cv::GaussianBlur(pixels, expected, {size, size}, sigma, sigma, cv::BORDER_REPLICATE);
        EXPECT_LE(largest_difference(
                      apply<Blur>(pixels, format, BlurOptions{size, BlurKind::gaussian, sigma}),
                      expected),
                  1);
      }
      cv::blur(pixels, expected, {size, size}, {-1, -1}, cv::BORDER_REPLICATE);
      EXPECT_LE(largest_difference(apply<Blur>(pixels, format, BlurOptions{size, BlurKind::box}),
                                   expected),
                1);
    }
  }
}

TEST_P(Geometry, Flip) {
  for (const PixelFormat format : formats) {
    const cv::Mat pixels = random_pixels({37, 5}, format);
    for (const Axis axis : {Axis::x, Axis::y}) {
      cv::Mat expected;
      cv::flip(pixels, expected, axis == Axis::x ? 1 : 0);
      EXPECT_EQ(largest_difference(apply<Flip>(pixels, format, axis), expected), 0);
    }
  }
}

TEST_P(Geometry, UndistortOnSmoothImages) {
  for (const double k4 : {0.0, 0.15}) {
    const Calibration lens{
        Size{320, 240}, 300, 310, 155, 125, {-0.3, 0.1, 0.004, -0.003, 0.02, k4}};
    const cv::Matx33d camera(lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1);
    cv::Mat map_x;
    cv::Mat map_y;
    cv::initUndistortRectifyMap(camera, lens.distortion, cv::noArray(), camera, {320, 240}, CV_32F,
                                map_x, map_y);
    for (const PixelFormat format : {PixelFormat::mono8, PixelFormat::rgb8}) {
      cv::Mat pixels;
      cv::resize(random_pixels({20, 15}, format), pixels, {320, 240}, 0, 0, cv::INTER_CUBIC);
      cv::Mat expected;
      cv::remap(pixels, expected, map_x, map_y, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
      EXPECT_LE(largest_difference(apply<Undistort>(pixels, format, lens), expected), 1);
    }
  }
}

CUGRAB_ON_TARGETS(Geometry, kernel_targets());

}  // namespace
}  // namespace cugrab::test
