// The filters that look at a window, and the thresholds, against OpenCV.

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "on_device.hpp"

namespace cugrab::test {
namespace {

class Filters : public OperationTest {
 protected:
  /// The images are smaller than a window, span several tiles, and are wider than a strip of the
  /// CPU.
  template <class Check>
  static void each_picture(const Check& check) {
    using F = PixelFormat;
    for (const ImageSpec& spec : std::vector<ImageSpec>{{{1, 1}, F::mono8},
                                                        {{3, 2}, F::rgb16},
                                                        {{259, 70}, F::mono8},
                                                        {{264, 35}, F::mono12},
                                                        {{93, 67}, F::rgb8},
                                                        {{88, 9}, F::rgb16},
                                                        {{2051, 3}, F::rgb8}}) {
      SCOPED_TRACE(to_string(spec));
      check(random_pixels(spec.size, spec.format), spec.format);
    }
  }
};

TEST_P(Filters, MorphologyIsOpenCvs) {
  constexpr std::array kinds{cv::MORPH_ERODE, cv::MORPH_DILATE, cv::MORPH_OPEN, cv::MORPH_CLOSE};
  each_picture([&](const cv::Mat& pixels, PixelFormat format) {
    for (int size = 1; size <= 31; size += 2) {
      for (const int shape : {0, 1}) {
        const int kind = (size / 2 + shape + pixels.cols) % 4;
        cv::Mat expected;
        cv::morphologyEx(pixels, expected, kinds.at(kind),
                         cv::getStructuringElement(shape == 0 ? cv::MORPH_RECT : cv::MORPH_ELLIPSE,
                                                   {size, size}));
        const MorphologyOptions options{MorphologyKind(kind), size, MorphologyShape(shape)};
        EXPECT_EQ(largest_difference(apply<Morphology>(pixels, format, options), expected), 0)
            << "kind " << kind << ", size " << size << ", shape " << shape;
      }
    }
  });
}

TEST_P(Filters, TheMedianIsOpenCvs) {
  each_picture([&](const cv::Mat& pixels, PixelFormat format) {
    for (const int size : {3, 5}) {
      cv::Mat expected;
      cv::medianBlur(pixels, expected, size);
      EXPECT_EQ(largest_difference(apply<Median>(pixels, format, size), expected), 0) << size;
    }
  });
}

TEST_P(Filters, ABoxBlurIsTheRoundedMean) {
  each_picture([&](const cv::Mat& pixels, PixelFormat format) {
    for (const int size : {1, 3, 5, 7, 11, 13, 31}) {
      cv::Mat means;
      pixels.convertTo(means, CV_64F);
      cv::blur(means, means, {size, size}, {-1, -1}, cv::BORDER_REPLICATE);
      means.convertTo(means, pixels.depth());
      const cv::Mat actual = apply<Blur>(pixels, format, BlurOptions{size, BlurKind::box});
      EXPECT_EQ(largest_difference(actual, means), 0) << size;
    }
  });
}

TEST_P(Filters, AGaussianBlurOfAnySizeIsOpenCvs) {
  each_picture([&](const cv::Mat& pixels, PixelFormat format) {
    if (pixels.rows < 9) return;  // OpenCV shortens its filter for the smallest images.
    for (const auto& [size, sigma] :
         {std::pair{1, 0.0}, {3, 0.0}, {3, 0.2}, {5, 1.5}, {7, 0.0}, {15, 0.0}, {31, 9.0}}) {
      cv::Mat expected;
      cv::GaussianBlur(pixels, expected, {size, size}, sigma, sigma, cv::BORDER_REPLICATE);
      const cv::Mat actual =
          apply<Blur>(pixels, format, BlurOptions{size, BlurKind::gaussian, sigma});
      // OpenCV rounds the weights for 16 bits to 65536ths.
      EXPECT_LE(largest_difference(actual, expected), format == PixelFormat::rgb16 ? 2 : 1) << size;
    }
  });
}

TEST_P(Filters, OtsusThresholdIsOpenCvs) {
  for (const PixelFormat format :
       {PixelFormat::mono8, PixelFormat::mono10, PixelFormat::mono14, PixelFormat::mono16}) {
    const int maximum = (1 << bit_depth(format)) - 1;
    const Threshold otsu(device(), {{333, 41}, format}, OtsuThreshold{});
    Image out(device(), otsu.output(), memory());
    for (const double light : {1.0, 0.3, 0.05}) {
      cv::Mat scene(41, 333, CV_32F);
      cv::RNG(3).fill(scene, cv::RNG::NORMAL, 0.3, 0.08);
      scene({40, 5, 100, 30}) += 0.3;
      cv::Mat pixels;
      scene.convertTo(pixels, maximum == 255 ? CV_8U : CV_16U, light * maximum);
      cv::Mat expected;
      cv::threshold(pixels, expected, 0, maximum, cv::THRESH_BINARY | cv::THRESH_OTSU);
      otsu(image(pixels, format), out);
      EXPECT_TRUE(same_pixels(out.host(), expected)) << to_string(format) << " at " << light;
      EXPECT_EQ(largest_difference(apply<Threshold>(pixels, format, OtsuThreshold{true}),
                                   maximum - expected),
                0);
    }
  }
  for (const int level : {0, 77}) {
    const Image out = apply_to<Threshold>(image(cv::Mat(4, 4, CV_8U, level), PixelFormat::mono8),
                                          OtsuThreshold{});
    EXPECT_TRUE(is_uniform(out.host(), level == 0 ? 0 : 255));
  }
}

TEST_P(Filters, AdaptiveAndInvertedThresholdsAreOpenCvs) {
  const cv::Mat pixels = random_pixels({301, 45}, PixelFormat::mono8);
  for (const bool inverts : {false, true}) {
    const int type = inverts ? cv::THRESH_BINARY_INV : cv::THRESH_BINARY;
    cv::Mat expected;
    cv::threshold(pixels, expected, 140, 255, type);
    EXPECT_EQ(
        largest_difference(
            apply<Threshold>(pixels, PixelFormat::mono8, FixedThreshold{140, inverts}), expected),
        0);
    for (const auto& [window, offset] : {std::pair{3, 0}, {31, 5}, {181, -7}}) {
      cv::adaptiveThreshold(pixels, expected, 255, cv::ADAPTIVE_THRESH_MEAN_C, type, window,
                            offset);
      const AdaptiveThreshold options{window, offset, inverts};
      EXPECT_EQ(largest_difference(apply<Threshold>(pixels, PixelFormat::mono8, options), expected),
                0)
          << window;
    }
  }
}

TEST_P(Filters, TheLargestWindowOfWhiteDoesNotOverflow) {
  const Image white = image(cv::Mat(3, 20, CV_16U, 65535), PixelFormat::mono16);
  for (const int offset : {0, 1}) {
    const Image out = apply_to<Threshold>(white, AdaptiveThreshold{181, offset});
    EXPECT_TRUE(is_uniform(out.host(), offset == 0 ? 0 : 255));
  }
}

CUGRAB_ON_TARGETS(Filters, kernel_targets());

TEST(FilterStages, RefuseOptionsBeforeThereIsAFrame) {
  for (const auto& [text, cause] : std::vector<std::pair<const char*, const char*>>{
           {"open size=4", "odd"},
           {"erode size=33", "31"},
           {"close size=3 shape=disc", "ellipse"},
           {"median size=7", "5"},
           {"threshold", "value=otsu"},
           {"threshold value=auto", "otsu"},
           {"threshold value=9 window=9", "not both"},
           {"threshold value=9 offset=1", "only with window"},
           {"threshold window=183", "181"},
           {"gamma value=rec709", "srgb"}}) {
    EXPECT_TRUE(refuses([stage = text] { return Graph(stage); }, {cause})) << text;
  }
}

class ChangedFilters : public OperationTest {};

// Two steps make a GPU record the pipeline as a CUDA graph.
TEST_P(ChangedFilters, GiveWhatANewPipelineGives) {
  const Image frame = image(random_pixels({90, 40}, PixelFormat::mono8), PixelFormat::mono8);
  const auto result_of = [&](Pipeline& pipeline) {
    pipeline.submit(frame);
    return to_mat(pipeline.next().image().host());
  };
  for (const auto& [stage, before, after] :
       std::vector<std::array<std::string, 3>>{{"blur", "size=3", "size=9"},
                                               {"blur", "size=9", "size=3 kind=box"},
                                               {"blur", "size=7", "size=1"},
                                               {"open", "size=3", "size=11"},
                                               {"threshold", "window=5", "window=41 invert=yes"}}) {
    const auto text = [name = stage](const std::string& options) {
      return fmt::format("rotate angle=90 | {} {}", name, options);
    };
    Pipeline changed(device(), frame.spec(), text(before));
    Pipeline fresh(device(), frame.spec(), text(after));
    EXPECT_GT(largest_difference(result_of(changed), result_of(fresh)), 0);
    changed.set(stage, after);
    for (int turn = 0; turn < 3; ++turn) {
      EXPECT_EQ(largest_difference(result_of(changed), result_of(fresh)), 0) << text(after);
    }
  }
  Pipeline ellipse(device(), frame.spec(), "erode size=9 shape=ellipse");
  EXPECT_TRUE(refuses([&] { ellipse.set("erode", "shape=rect"); }, {"another plan"}));
}

CUGRAB_ON_TARGETS(ChangedFilters, kernel_targets());

}  // namespace
}  // namespace cugrab::test
