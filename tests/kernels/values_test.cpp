// The operations that change or measure samples, against their definitions.

#include <cmath>
#include <numeric>

#include "on_device.hpp"

namespace cugrab::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint16_t>;
using F = PixelFormat;

cv::Mat every_sample(int depth) {
  cv::Mat_<std::uint16_t> samples(1 << (depth - 8), 256);
  std::iota(samples.begin(), samples.end(), 0);
  cv::Mat result;
  samples.convertTo(result, depth == 8 ? CV_8U : CV_16U);
  return result;
}

class Values : public OperationTest {};

TEST_P(Values, ConvertRescalesTheFullRange) {
  for (const F format : {F::mono8, F::mono10, F::mono12, F::mono16}) {
    const cv::Mat samples = every_sample(bit_depth(format));
    const auto error = [&](SampleType type, double white) {
      cv::Mat exact;
      samples.convertTo(exact, CV_64F, white / ((1 << bit_depth(format)) - 1));
      cv::Mat actual;
      apply<Convert>(samples, format, type).convertTo(actual, CV_64F);
      return largest_difference(actual, exact);
    };
    EXPECT_LT(error(SampleType::u8, 255), 0.5);
    EXPECT_LT(error(SampleType::u16, 65535), 0.5);
    EXPECT_LT(error(SampleType::f32, 1), 1e-7);
  }
  const cv::Mat reals = row_of<float>({-1, 0.2F, 7, std::nanf("")});
  EXPECT_EQ(samples_of<uchar>(apply<Convert>(reals, F::mono32f, SampleType::u8)),
            (Bytes{0, 51, 255, 0}));
}

TEST_P(Values, Gamma) {
  for (const F format : {F::mono8, F::mono12, F::mono16}) {
    const double maximum = (1 << bit_depth(format)) - 1;
    for (const double value : {0.45, 1.0, 2.2}) {
      const std::vector<double> actual =
          samples_of<double>(apply<Gamma>(every_sample(bit_depth(format)), format, value));
      double worst = 0;
      for (std::size_t i = 0; i < actual.size(); ++i) {
        worst = std::max(
            worst,
            std::abs(actual[i] - maximum * std::pow(static_cast<double>(i) / maximum, 1 / value)));
      }
      EXPECT_LE(worst, 0.5 + 1e-6 * maximum) << to_string(format) << ' ' << value;
    }
  }
}

TEST_P(Values, TheSrgbCurve) {
  for (const F format : {F::mono8, F::mono12, F::mono16}) {
    const double maximum = (1 << bit_depth(format)) - 1;
    const std::vector<double> actual =
        samples_of<double>(apply<Gamma>(every_sample(bit_depth(format)), format, GammaCurve::srgb));
    double worst = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const double linear = static_cast<double>(i) / maximum;
      const double encoded =
          linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
      worst = std::max(worst, std::abs(actual[i] - maximum * encoded));
    }
    EXPECT_LE(worst, 0.5 + 1e-6 * maximum) << to_string(format);
  }
}

TEST_P(Values, GrayWorldBringsEachFramesMeansToGreen) {
  for (const F format : {F::rgb8, F::rgb12, F::rgb16}) {
    const Balance automatic(device(), {{531, 37}, format}, AutoBalance::grayworld, {1, 1, 0.5});
    Image out(device(), automatic.output(), memory());
    for (const cv::Scalar& cast : {cv::Scalar(0.3, 0.5, 0.9), cv::Scalar(0.8, 0.4, 0.2)}) {
      cv::Mat pixels;
      cv::multiply(random_pixels({531, 37}, format), cast, pixels);
      automatic(image(pixels, format), out);
      const cv::Scalar means = cv::mean(pixels);
      cv::Mat expected;
      cv::multiply(pixels, cv::Scalar(means[1] / means[0], 1, 0.5 * means[1] / means[2]), expected);
      EXPECT_LE(largest_difference(to_mat(out.host()), expected), 1) << to_string(format);
    }
  }
  const auto balanced = [&](const Bytes& pixel) {
    return samples_of<uchar>(apply<Balance>(row_of(pixel, 3), F::rgb8, AutoBalance::grayworld));
  };
  EXPECT_EQ(balanced({1, 200, 0}), (Bytes{32, 200, 0}));
  EXPECT_EQ(balanced({9, 0, 7}), (Bytes{9, 0, 7}));
}

TEST_P(Values, DifferenceIsOpenCvs) {
  for (const F format : {F::mono8, F::bayer_rg12, F::rgb8, F::rgb16}) {
    const cv::Mat pixels = random_pixels({131, 9}, format);
    for (const int rows : {9, 1}) {
      const cv::Mat other = random_pixels({131, rows}, format, 2);
      const Image reference = image(other, format);
      cv::Mat expected;
      cv::absdiff(pixels, cv::repeat(other, 9 / rows, 1), expected);
      EXPECT_EQ(largest_difference(apply<Difference>(pixels, format, reference.host()), expected),
                0);
    }
  }
}

TEST_P(Values, DifferenceRefusesAReferenceOfAnotherScale) {
  const auto against = [&](const cv::Mat& pixels, F format) {
    const Image reference = image(pixels, format);
    return Difference(device(), {{4, 2}, F::mono12}, reference.host());
  };
  EXPECT_TRUE(refuses([&] { return against(cv::Mat(2, 4, CV_8U, 9), F::mono8); }, {"same depth"}));
  EXPECT_TRUE(
      refuses([&] { return against(cv::Mat(2, 4, CV_16U, 5000), F::mono16); }, {"5000", "4095"}));
  EXPECT_TRUE(
      refuses([&] { return against(cv::Mat(1, 5, CV_16U, 9), F::mono12); }, {"5x1", "4x2"}));
}

TEST_P(Values, AFlatOrDarkOfOneRowServesEveryRow) {
  const Image flat = image(row_of(Bytes{50, 100, 150}), F::mono8);
  const cv::Mat lines = (cv::Mat_<uchar>(2, 3) << 50, 100, 150, 20, 40, 60);
  EXPECT_EQ(samples_of<uchar>(apply<Flatfield>(lines, F::mono8, flat.host())),
            (Bytes{100, 100, 100, 40, 40, 40}));
  const Image dark = image(cv::Mat(2, 3, CV_8U, 10), F::mono8);
  const Image dark_row = image(cv::Mat(1, 3, CV_8U, 10), F::mono8);
  const Image whole_flat = image(cv::repeat(to_mat(flat.host()), 2, 1), F::mono8);
  const Bytes expected{90, 90, 90, 23, 30, 32};
  EXPECT_EQ(samples_of<uchar>(apply<Flatfield>(lines, F::mono8, dark.host(), flat.host())),
            expected);
  EXPECT_EQ(
      samples_of<uchar>(apply<Flatfield>(lines, F::mono8, dark_row.host(), whole_flat.host())),
      expected);
}

TEST_P(Values, StatsGiveEachColoursMean) {
  EXPECT_FALSE(stats(image(random_pixels({5, 5}, F::mono8), F::mono8)).channels);
  for (const Size size : {Size{3, 3}, {1081, 71}, {4112, 6}}) {
    for (const F format : {F::rgb8, F::rgb16}) {
      const cv::Mat pixels = random_pixels(size, format);
      const ImageStats actual = stats(image(pixels, format));
      for (int c = 0; c < 3; ++c) EXPECT_NEAR(actual.channels->at(c), cv::mean(pixels)[c], 1e-6);
      const ImageStats of_luma = stats(apply_to<Gray>(image(pixels, format)));
      EXPECT_EQ(actual.histogram, of_luma.histogram);
      EXPECT_EQ(actual.mean, of_luma.mean);
      EXPECT_EQ(actual.sharpness, of_luma.sharpness);
    }
    for (const auto& [format, pattern] : {std::pair{F::bayer_rg8, Bytes{0, 1, 1, 2}},
                                          std::pair{F::bayer_gb12, Bytes{1, 2, 0, 1}}}) {
      const cv::Mat pixels = random_pixels(size, format);
      const cv::Mat colours = cv::repeat(row_of(pattern).reshape(1, 2), size.height,
                                         size.width)({0, 0, size.width, size.height});
      const ImageStats actual = stats(image(pixels, format));
      for (int c = 0; c < 3; ++c) {
        EXPECT_NEAR(actual.channels->at(c), cv::mean(pixels, colours == c)[0], 1e-6);
      }
    }
  }
}

TEST_P(Values, ThresholdBalanceAndMatrixSaturateAtTheDepth) {
  EXPECT_EQ(samples_of<ushort>(apply<Threshold>(row_of(Words{99, 100, 101}), F::mono12, 100)),
            (Words{0, 0, 4095}));
  const cv::Mat colour = row_of(Words{3000, 100, 11}, 3);
  EXPECT_EQ(samples_of<ushort>(apply<Balance>(colour, F::rgb12, Gains{2, 1.5, 0.6})),
            (Words{4095, 150, 7}));
  const ColourMatrix mix{0, 1, 1, -1, 0, 0, 0.5, 0.25, 0};
  EXPECT_EQ(samples_of<ushort>(apply<Matrix>(colour, F::rgb12, mix)), (Words{111, 0, 1525}));
}

TEST_P(Values, ColourOrdersAndYuv) {
  const auto as_rgb = [&](const Bytes& bytes, F format) {
    return samples_of<uchar>(apply<Rgb>(row_of(bytes, channels(format)), format));
  };
  EXPECT_EQ(as_rgb({1, 2, 3}, F::bgr8), (Bytes{3, 2, 1}));
  EXPECT_EQ(as_rgb({1, 2, 3, 4}, F::rgba8), (Bytes{1, 2, 3}));
  EXPECT_EQ(as_rgb({1, 2, 3, 4}, F::bgra8), (Bytes{3, 2, 1}));
  EXPECT_EQ(as_rgb({7}, F::mono8), (Bytes{7, 7, 7}));
  // Y + 1.402 V, Y - 0.344 U - 0.714 V and Y + 1.772 U, for U = -28 and V = 72.
  const Bytes two_pixels{181, 38, 30, 255, 158, 150};
  EXPECT_EQ(as_rgb({100, 80, 200, 200}, F::yuv422_uyvy), two_pixels);
  EXPECT_EQ(as_rgb({80, 100, 200, 200}, F::yuv422_yuyv), two_pixels);
  EXPECT_EQ(samples_of<uchar>(apply<Gray>(row_of(Bytes{100, 80, 200, 201}, 2), F::yuv422_uyvy)),
            (Bytes{80, 201}));
  EXPECT_EQ(samples_of<uchar>(apply<Gray>(row_of(Bytes{0, 0, 255}, 3), F::bgr8)), (Bytes{76}));
}

TEST_P(Values, FlatfieldEvensOutShadingAndKeepsTheColours) {
  const Image dark = image(cv::Mat(2, 4, CV_8U, 10), F::mono8);
  const cv::Mat shaded = (cv::Mat_<uchar>(2, 4) << 210, 110, 110, 60, 110, 50, 60, 30);
  const Image flat = image(shaded, F::mono8);
  EXPECT_EQ(samples_of<uchar>(apply<Flatfield>(shaded, F::bayer_rg8, dark.host(), flat.host())),
            (Bytes{150, 75, 150, 75, 75, 30, 75, 30}));
  EXPECT_TRUE(refuses(
      [&] {
        return Flatfield(device(), {{4, 4}, F::mono8}, dark.host(), flat.host());
      },
      {"4x2", "4x4"}));
}

TEST_P(Values, DefectsTakeTheirNeighboursOfTheSameColour) {
  const cv::Mat sound = cv::repeat(cv::Mat((cv::Mat_<uchar>(2, 2) << 200, 100, 100, 20)), 4, 4);
  cv::Mat marks(8, 8, CV_8U, cv::Scalar(0));
  for (const cv::Point place : {cv::Point(0, 0), {3, 3}, {5, 3}, {7, 6}})
    marks.at<uchar>(place) = 1;
  const Image map = image(marks, F::mono8);
  EXPECT_EQ(largest_difference(
                apply<Defects>(sound.clone().setTo(255, marks), F::bayer_rg8, map.host()), sound),
            0);
}

TEST_P(Values, Stats) {
  for (const F format : {F::mono8, F::bayer_rg12, F::mono16}) {
    for (const Size size : {Size{3, 3}, {1081, 70}, {4112, 5}}) {
      SCOPED_TRACE(to_string(ImageSpec{size, format}));
      const cv::Mat pixels = random_pixels(size, format);
      const ImageStats actual = stats(image(pixels, format));
      const std::vector<int> samples = samples_of<int>(pixels);
      std::array<std::uint32_t, 256> histogram{};
      for (const int sample : samples) ++histogram[sample >> (bit_depth(format) - 8)];
      EXPECT_EQ(actual.histogram, histogram);
      EXPECT_EQ(actual.minimum, *std::min_element(samples.begin(), samples.end()));
      EXPECT_EQ(actual.maximum, *std::max_element(samples.begin(), samples.end()));
      EXPECT_NEAR(actual.mean, cv::mean(pixels)[0], 1e-6);
      const auto [w, h] = size;
      const double squares =
          cv::norm(pixels.colRange(2, w), pixels.colRange(0, w - 2), cv::NORM_L2SQR) +
          cv::norm(pixels.rowRange(2, h), pixels.rowRange(0, h - 2), cv::NORM_L2SQR);
      EXPECT_NEAR(actual.sharpness * ((w - 2) * h + (h - 2) * w) / squares, 1, 1e-9);
    }
  }
}

TEST_P(Values, TensorsInEveryLayoutTypeAndOrder) {
  for (const F format : {F::rgb8, F::rgb12, F::mono8, F::mono16}) {
    const cv::Mat pixels = random_pixels({1081, 3}, format);
    const std::vector<double> samples = samples_of<double>(pixels);
    const int count = channels(format);
    const int area = 1081 * 3;
    for (unsigned choice = 0; choice < 8; ++choice) {
      const TensorOptions options{TensorLayout(choice & 1U),
                                  TensorType(choice >> 1U & 1U),
                                  ChannelOrder(choice >> 2U),
                                  {},
                                  {0.4, 0.5, 0.6},
                                  {0.2, 0.3, 0.4}};
      const bool is_half = options.type == TensorType::f16;
      Tensor out(device(), {{1081, 3}, count, options.layout, options.type}, memory());
      tensor(image(pixels, format), out, options);
      cv::Mat numbers(1, area * count, is_half ? CV_16F : CV_32F);
      std::memcpy(numbers.data, out.host(), out.spec().size_bytes());
      const std::vector<double> actual = samples_of<double>(numbers);
      double worst = 0;
      for (int i = 0; i < area * count; ++i) {
        const int c = i % count;
        const double sample =
            samples[options.order == ChannelOrder::bgr ? i - c + count - 1 - c : i];
        const double expected =
            (sample / ((1 << bit_depth(format)) - 1) - options.mean[c]) / options.deviation[c];
        worst = std::max(
            worst,
            std::abs(actual[options.layout == TensorLayout::nchw ? c * area + i / count : i] -
                     expected));
      }
      EXPECT_LE(worst, is_half ? 1e-3 : 1e-5) << to_string(out.spec());
    }
  }
}

TEST_P(Values, FillReachesOnlyItsView) {
  Image out(device(), {70, 5}, F::rgb12, memory());
  Stream stream(device());
  cugrab::fill(out.on(stream).crop({1, 1, 67, 3}), 0xABC, stream);
  cv::Mat expected(5, 70, CV_16UC3, cv::Scalar::all(0));
  expected({1, 1, 67, 3}) = cv::Scalar::all(0xABC);
  EXPECT_TRUE(same_pixels(out.host(), expected));
  EXPECT_TRUE(refuses([&] { cugrab::fill(out, 4096); }, {"4095", "4096"}));
}

CUGRAB_ON_TARGETS(Values, kernel_targets());

}  // namespace
}  // namespace cugrab::test
