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
  cv::Mat levels;
  scene.convertTo(levels, CV_32S);
  cv::Mat samples(scene.size(), CV_32S);
  samples.forEach<int>([&](int& sample, const int* at) {
    sample = levels.at<cv::Vec3i>(at)[phase.colours[at[0] % 2 * 2 + at[1] % 2]];
  });
  samples.convertTo(samples, scene.depth());
  return samples;
}

/// Returns blurred noise. Each channel has a part of its own, and a part that all three share.
cv::Mat colour_noise(int seed, double sigma, float own, float shared) {
  cv::Mat noise(96, 96, CV_32FC3);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(1));
  cv::GaussianBlur(noise, noise, {}, sigma);
  cv::transform(noise, noise, cv::Matx33f::eye() * own + cv::Matx33f::all(shared));
  noise.convertTo(noise, CV_8U, 200 * sigma, 128);
  return noise;
}

/// Returns overlapping discs of fully saturated colours, with sharp edges.
cv::Mat colour_discs(int seed) {
  cv::RNG random(seed);
  cv::Mat scene(384, 384, CV_8UC3, cv::Scalar::all(0));
  for (int i = 0; i < 200; ++i) {
    const int hue = random.uniform(0, 180);
    const int value = random.uniform(128, 256);
    const cv::Point centre{random.uniform(0, scene.cols), random.uniform(0, scene.rows)};
    cv::circle(scene, centre, random.uniform(8, 60), cv::Scalar(hue, 255, value), cv::FILLED);
  }
  cv::cvtColor(scene, scene, cv::COLOR_HSV2RGB);
  cv::resize(scene, scene, {96, 96}, 0, 0, cv::INTER_AREA);
  return scene;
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

  [[nodiscard]] cv::Mat best(const cv::Mat& samples, PixelFormat format) const {
    return apply<Demosaic>(samples, format, DemosaicOptions{DemosaicMethod::best});
  }

  [[nodiscard]] double psnr(const cv::Mat& scene, const Phase& phase, DemosaicMethod method) const {
    const cv::Mat developed =
        apply<Demosaic>(mosaic(scene, phase), phase.format, DemosaicOptions{method});
    return cv::PSNR(inner(developed, 8), inner(scene, 8));
  }

  [[nodiscard]] double gain_over_malvar(const cv::Mat& scene, const Phase& phase) const {
    return psnr(scene, phase, DemosaicMethod::best) - psnr(scene, phase, DemosaicMethod::malvar);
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

TEST_P(Demosaicing, BestBeatsMalvarOnSaturatedTexture) {
  int seed = 0;
  for (const double sigma : {1.0, 1.5, 2.0, 3.0}) {
    for (const float shared : {0.0F, 0.1F, 0.15F}) {
      ++seed;
      const cv::Mat scene = colour_noise(seed, sigma, 1 - 3 * shared, shared);
      EXPECT_GE(gain_over_malvar(scene, phases[seed % phases.size()]), 1)
          << "sigma " << sigma << ", shared " << shared;
    }
  }
}

TEST_P(Demosaicing, BestBeatsMalvarOnSaturatedEdges) {
  int seed = 0;
  for (const Phase& phase : phases) EXPECT_GE(gain_over_malvar(colour_discs(++seed), phase), 1);
}

TEST_P(Demosaicing, BestBeatsMalvarOnGreyAndTintedEdges) {
  cv::Mat grey;
  cv::cvtColor(colour_discs(1), grey, cv::COLOR_RGB2GRAY);
  cv::cvtColor(grey, grey, cv::COLOR_GRAY2RGB);
  // The second tint is that of a sensor before white balance.
  for (const cv::Scalar& tint : {cv::Scalar(1, 1, 1), {0.55, 1, 0.65}, {1, 0.35, 0.15}}) {
    cv::Mat scene;
    cv::multiply(grey, tint, scene);
    EXPECT_GE(gain_over_malvar(scene, phases[0]), 1) << tint;
  }
}

TEST_P(Demosaicing, BestIsAsAccurateAtEveryDepth) {
  const cv::Mat scene = colour_discs(1);
  const double expected = psnr(scene, phases[0], DemosaicMethod::best);
  for (const auto& [format, maximum] : {std::pair{PixelFormat::bayer_rg10, 1023.0},
                                        {PixelFormat::bayer_rg12, 4095.0},
                                        {PixelFormat::bayer_rg16, 65535.0}}) {
    cv::Mat deep;
    scene.convertTo(deep, CV_16U, maximum / 255);
    const cv::Mat developed = best(mosaic(deep, phases[0]), format);
    EXPECT_NEAR(cv::PSNR(inner(developed, 8), inner(deep, 8), maximum), expected, 0.1) << maximum;
  }
}

TEST_P(Demosaicing, BestKeepsAFlatColourAt16Bits) {
  for (const cv::Size size : {cv::Size(2, 2), {3, 2}, {2, 5}, {65, 29}}) {
    for (const cv::Scalar& colour : {cv::Scalar(65535, 0, 65534), {1, 65535, 40001}}) {
      const cv::Mat scene(size, CV_16UC3, colour);
      const cv::Mat developed = best(mosaic(scene, phases[0]), PixelFormat::bayer_rg16);
      EXPECT_EQ(largest_difference(developed, scene), 0) << size << colour;
    }
  }
}

// The added border also moves every pixel to another place in its tile.
TEST_P(Demosaicing, BestMirrorsTheBorder) {
  constexpr int border = 18;
  for (const Phase& phase : phases) {
    for (const Size size : {Size{2, 2}, {3, 7}, {64, 28}, {151, 75}}) {
      const cv::Mat samples = random_pixels(size, phase.format);
      cv::Mat extended;
      cv::copyMakeBorder(samples, extended, border, border, border, border, cv::BORDER_REFLECT_101);
      const cv::Mat expected = inner(best(extended, phase.format), border);
      EXPECT_EQ(largest_difference(best(samples, phase.format), expected), 0) << to_string(size);
    }
  }
}

TEST_P(Demosaicing, QualityOnRealPhotographs) {
  std::array<double, methods.size()> total{};
  int count = 0;
  for (const auto& path : real_files({".png"})) {
    if (path.parent_path().filename() != "kodak") continue;
    const Image photograph = read_image(path);
    const cv::Mat scene = to_mat(photograph.host());
    for (std::size_t i = 0; i < methods.size(); ++i) total[i] += psnr(scene, phases[0], methods[i]);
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
