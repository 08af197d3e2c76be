#pragma once

#include "cugrab/cugrab.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {

/// The CPU, and the GPU with memory that it caches and with memory that it does not.
inline std::vector<Target> kernel_targets() {
  return {{"cpu", Memory::host}, {"cuda", Memory::staged}, {"cuda", Memory::mapped}};
}

class OperationTest : public TargetTest {
 protected:
  [[nodiscard]] Image image(const cv::Mat& pixels, PixelFormat format) const {
    return to_image(pixels, format, device(), memory());
  }

  template <class Class, class... Options>
  [[nodiscard]] Image apply_to(const Image& in, const Options&... options) const {
    const Class operation(device(), in.spec(), options...);
    Image out(device(), operation.output(), memory());
    operation(in, out);
    return out;
  }

  template <class Class, class... Options>
  [[nodiscard]] cv::Mat apply(const cv::Mat& pixels, PixelFormat format,
                              const Options&... options) const {
    const Image out = apply_to<Class>(image(pixels, format), options...);
    return to_mat(out.host());
  }
};

inline double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_INF);
}

template <class Sample>
std::vector<Sample> samples_of(const cv::Mat& pixels) {
  return pixels.clone().reshape(1, 1);
}

/// One row of `pixel_channels` samples a pixel.
template <class Sample>
cv::Mat row_of(const std::vector<Sample>& samples, int pixel_channels = 1) {
  return cv::Mat(samples, true).reshape(pixel_channels, 1);
}

}  // namespace cugrab::test
