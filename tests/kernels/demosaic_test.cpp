#include <opencv2/imgproc.hpp>

#include "on_device.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

constexpr std::array methods{DemosaicMethod::malvar, DemosaicMethod::bilinear,
                             DemosaicMethod::best};

struct Phase {
  PixelFormat format;
  std::array<int, 4> colours;  ///< Of the first two pixels of the first two rows.
  int opencv_code;
};

constexpr std::array<Phase, 4> phases{{
    {PixelFormat::bayer_rg8, {0, 1, 1, 2}, cv::COLOR_BayerBG2RGB},
    {PixelFormat::bayer_gr8, {1, 0, 2, 1}, cv::COLOR_BayerGB2RGB},
    {PixelFormat::bayer_gb8, {1, 2, 0, 1}, cv::COLOR_BayerGR2RGB},
    {PixelFormat::bayer_bg8, {2, 1, 1, 0}, cv::COLOR_BayerRG2RGB},
}};

cv::Mat mosaic(const cv::Mat& scene, const Phase& phase) {
  cv::Mat samples(scene.size(), CV_8U);
  samples.forEach<uchar>([&](uchar& sample, const int* at) {
    sample = scene.at<cv::Vec3b>(at)[phase.colours[at[0] % 2 * 2 + at[1] % 2]];
  });
  return samples;
}

cv::Mat inner(const cv::Mat& pixels, int border) {
  return pixels({border, border, pixels.cols - 2 * border, pixels.rows - 2 * border});
}

class Demosaicing : public OperationTest {
 protected:
  [[nodiscard]] testing::AssertionResult develops_to(const Image& in, const cv::Scalar& colour,
                                                     DemosaicMethod method = {}) const {
    const Image out = apply_to<Demosaic>(in, DemosaicOptions{method});
    return same_pixels(out.host(), cv::Mat(in.size().height, in.size().width, CV_8UC3, colour));
  }
};

TEST_P(Demosaicing, RedIsRedInEveryPhase) {
  const cv::Scalar red(255, 0, 0);
  for (const Phase& phase : phases) {
    const Image in = image(mosaic(cv::Mat(9, 35, CV_8UC3, red), phase), phase.format);
    for (const DemosaicMethod method : methods) EXPECT_TRUE(develops_to(in, red, method));
  }
}

TEST_P(Demosaicing, ColoursSurviveCropsAndFlips) {
  const cv::Scalar orange(220, 120, 20);
  for (const Phase& phase : phases) {
    for (const int side : {8, 9}) {
      const Image in = image(mosaic(cv::Mat(side, side, CV_8UC3, orange), phase), phase.format);
      for (const Axis axis : {Axis::x, Axis::y})
        EXPECT_TRUE(develops_to(apply_to<Flip>(in, axis), orange));
      for (int at = 0; at < 4; ++at) {
        const Rect part{at % 2, at / 2, 5, 4};
        const Image cropped = apply_to<Crop>(in, part);
        EXPECT_TRUE(develops_to(cropped, orange));
        EXPECT_EQ(in.host().crop(part).format(), cropped.format());
      }
    }
  }
}

TEST_P(Demosaicing, BilinearIsOpenCvsAwayFromTheBorder) {
  for (const Phase& phase : phases) {
    const cv::Mat samples = random_pixels({100, 100}, phase.format);
    cv::Mat expected;
    cv::cvtColor(samples, expected, phase.opencv_code);
    const cv::Mat actual =
        apply<Demosaic>(samples, phase.format, DemosaicOptions{DemosaicMethod::bilinear});
    EXPECT_LE(largest_difference(inner(actual, 1), inner(expected, 1)), 1);
  }
}

TEST_P(Demosaicing, QualityOnRealPhotographs) {
  std::array<double, methods.size()> total{};
  int count = 0;
  for (const auto& path : real_files({".png"})) {
    if (path.parent_path().filename() != "kodak") continue;
    const Image photograph = read_image(path);
    const cv::Mat scene = to_mat(photograph.host());
    for (std::size_t i = 0; i < methods.size(); ++i) {
      const cv::Mat developed =
          apply<Demosaic>(mosaic(scene, phases[0]), phases[0].format, DemosaicOptions{methods[i]});
      total[i] += cv::PSNR(inner(developed, 8), inner(scene, 8));
    }
    ++count;
  }
  if (count == 0) GTEST_SKIP() << no_real_data;
  std::cout << "PSNR of malvar, bilinear, best: " << total[0] / count << ", " << total[1] / count
            << ", " << total[2] / count << '\n';
  EXPECT_NEAR(total[0] / count, 33.9, 0.05);
  EXPECT_NEAR(total[1] / count, 28.0, 0.05);
  EXPECT_GE(total[2] / count, 39.5);
}

CUGRAB_ON_TARGETS(Demosaicing, kernel_targets());

}  // namespace
}  // namespace cugrab::test
