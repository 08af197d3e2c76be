#include "images.hpp"

#include <algorithm>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "cugrab/opencv.hpp"

namespace cugrab::test {

cv::Mat to_mat(const ImageView& view) {
  cv::Mat pixels(view.height(), view.width(), opencv_type(view.format()));
  for (int y = 0; y < view.height(); ++y) std::memcpy(pixels.ptr(y), view.row(y), view.row_bytes());
  return pixels;
}

void fill(const ImageView& view, const cv::Mat& pixels) {
  for (int y = 0; y < view.height(); ++y) std::memcpy(view.row(y), pixels.ptr(y), view.row_bytes());
}

cv::Mat random_pixels(Size size, PixelFormat format, unsigned seed) {
  const int levels = 1 << bit_depth(format);
  cv::RNG random(seed * 7919 + size.width * 31 + size.height);
  cv::Mat samples(size.height, size.width * channels(format), CV_32S);
  for (int y = 0; y < samples.rows; ++y) {
    for (int x = 0; x < samples.cols; ++x) {
      const int any = random.uniform(0, levels);
      const int patch = (x / 23 + y / 5) % 4;
      int& sample = samples.at<int>(y, x);
      sample = patch == 1 ? any : levels / 2 + any / 8;
      if (patch == 3) sample = any % 2 * (levels - 1);
    }
  }
  cv::Mat pixels;
  samples.reshape(channels(format)).convertTo(pixels, opencv_type(format));
  return pixels;
}

Image to_image(const cv::Mat& pixels, PixelFormat format, const Device& device, Memory memory) {
  Image image(device, {pixels.cols, pixels.rows}, format, memory);
  fill(image.host(), pixels);
  return image;
}

cv::Mat reference_sobel(const cv::Mat& pixels, int depth, Norm norm) {
  cv::Mat gx;
  cv::Mat gy;
  cv::Sobel(pixels, gx, CV_64F, 1, 0, 3, 1, 0, cv::BORDER_REPLICATE);
  cv::Sobel(pixels, gy, CV_64F, 0, 1, 3, 1, 0, cv::BORDER_REPLICATE);
  cv::Mat magnitude = cv::abs(gx) + cv::abs(gy);
  if (norm == Norm::l2) cv::magnitude(gx, gy, magnitude);
  cv::Mat result;
  cv::Mat(cv::min(magnitude, (1 << depth) - 1)).convertTo(result, pixels.type());
  return result;
}

cv::Mat reference_gray(const cv::Mat& pixels) {
  if (pixels.channels() == 1) return pixels;
  cv::Mat result;
  cv::cvtColor(pixels, result, cv::COLOR_RGB2GRAY);
  return result;
}

testing::AssertionResult same_pixels(const ImageView& actual, const cv::Mat& expected) {
  const cv::Mat pixels = to_mat(actual);
  auto failure = testing::AssertionFailure()
                 << "in " << to_string(actual.size()) << ' ' << to_string(actual.format()) << ", ";
  if (pixels.size() != expected.size() || pixels.type() != expected.type()) {
    return failure << "expected " << expected.size() << ' ' << cv::typeToString(expected.type());
  }
  std::vector<cv::Point> wrong;
  cv::findNonZero(pixels.reshape(1) != expected.reshape(1), wrong);
  if (wrong.empty()) return testing::AssertionSuccess();
  return failure << wrong.size() << " samples differ, the first at " << wrong.front();
}

bool is_uniform(const ImageView& view, std::uint64_t value) {
  for (int y = 0; y < view.height(); ++y) {
    const std::uint8_t* row = view.row(y);
    if (std::any_of(row, row + view.row_bytes(), [&](auto byte) { return byte != value; })) {
      return false;
    }
  }
  return true;
}

}  // namespace cugrab::test
