// Warp, remap, bin and polar, against OpenCV and their definitions.

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "cugrab/internal/array_file.hpp"
#include "on_device.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

constexpr std::array resampled_formats{PixelFormat::mono8, PixelFormat::mono12, PixelFormat::rgb8,
                                       PixelFormat::rgb16};

/// Returns the samples at one place of every 2x2 block.
cv::Mat block_samples(const cv::Mat& pixels, int x, int y) {
  const cv::Size half(pixels.cols / 2, pixels.rows / 2);
  cv::Mat samples;
  cv::warpAffine(pixels, samples, cv::Matx23d(2, 0, x, 0, 2, y), half,
                 cv::INTER_NEAREST | cv::WARP_INVERSE_MAP);
  return samples;
}

class Resampling : public OperationTest {};

// OpenCV rounds positions to 32nds of a pixel, so these matrices have inverses that give only such
// positions.
TEST_P(Resampling, AnAffineWarpIsOpenCvsAndBlackOutside) {
  for (const PixelFormat format : resampled_formats) {
    const cv::Mat pixels = random_pixels({141, 37}, format);
    for (const cv::Matx33d& inverse :
         {cv::Matx33d::eye(), cv::Matx33d(1, 0, -2.25, 0, 1, 3.5, 0, 0, 1),
          cv::Matx33d(0.875, -0.375, 9, 0.375, 0.875, -20, 0, 0, 1)}) {
      const cv::Matx33d forward = inverse.inv();
      WarpOptions options{{}, Size{150, 45}};
      std::copy_n(forward.val, 9, options.matrix.begin());
      cv::Mat expected;
      cv::warpAffine(pixels, expected, forward.get_minor<2, 3>(0, 0), {150, 45});
      EXPECT_LE(largest_difference(apply<Warp>(pixels, format, options), expected), 1)
          << to_string(format) << inverse;
    }
    EXPECT_EQ(largest_difference(apply<Warp>(pixels, format, WarpOptions{}), pixels), 0);
  }
}

TEST_P(Resampling, APerspectiveIsOpenCvsToItsRoundingOfPositions) {
  for (const PixelFormat format : resampled_formats) {
    const cv::Mat pixels = random_pixels({141, 67}, format);
    // The second matrix has a negative scale, and a horizon inside the result.
    for (const WarpOptions& options : {WarpOptions{{1.1, 0.2, -5, -0.05, 0.9, 4, 0.001, 0.002, 1}},
                                       WarpOptions{{-2, 0, 0, 0, -2, 0, -0.021, 0, -2}}}) {
      cv::Mat expected;
      cv::warpPerspective(pixels, expected, cv::Matx33d(options.matrix.data()), pixels.size());
      EXPECT_LE(largest_difference(apply<Warp>(pixels, format, options), expected),
                1 + (1 << bit_depth(format)) / 32);
    }
  }
}

TEST_P(Resampling, RemapIsOpenCvsWithEitherBorder) {
  cv::Mat positions(19, 150, CV_32SC2);
  cv::RNG(2).fill(positions, cv::RNG::UNIFORM, cv::Scalar(-96, -96), cv::Scalar(32 * 63, 32 * 33));
  positions.convertTo(positions, CV_32F, 1.0 / 32);
  for (const PixelFormat format : resampled_formats) {
    const cv::Mat pixels = random_pixels({60, 30}, format);
    for (const BorderMode border : {BorderMode::replicate, BorderMode::black}) {
      cv::Mat expected;
      cv::remap(pixels, expected, positions, cv::noArray(), cv::INTER_LINEAR,
                border == BorderMode::black ? cv::BORDER_CONSTANT : cv::BORDER_REPLICATE);
      const cv::Mat actual =
          apply<Remap>(pixels, format, positions.ptr<float>(), Size{150, 19}, border);
      EXPECT_LE(largest_difference(actual, expected), 1) << to_string(format);
    }
  }
  const std::array<float, 6> odd{std::nanf(""), 0, HUGE_VALF, -1e30F, 0, 0};
  const cv::Mat two = row_of<uchar>({10, 20});
  EXPECT_EQ(samples_of<int>(apply<Remap>(two, PixelFormat::mono8, odd.data(), Size{3, 1})),
            (std::vector{0, 20, 10}));
}

TEST_P(Resampling, BinningIsOpenCvsAreaFilter) {
  for (const PixelFormat format : resampled_formats) {
    const cv::Mat pixels = random_pixels({2213, 35}, format);
    for (const int size : {1, 2, 3, 4, 5, 16, 32}) {
      const cv::Size small(pixels.cols / size, pixels.rows / size);
      cv::Mat means;
      pixels({{0, 0}, small * size}).convertTo(means, CV_64F);
      cv::resize(means, means, small, 0, 0, cv::INTER_AREA);
      cv::Mat actual;
      apply<Bin>(pixels, format, size).convertTo(actual, CV_64F);
      EXPECT_LE(largest_difference(actual, means), 0.51) << to_string(format) << ' ' << size;
    }
  }
}

TEST_P(Resampling, ABayerImageIsBinnedColourByColour) {
  for (const auto& [format, plain] : {std::pair{PixelFormat::bayer_gr8, PixelFormat::mono8},
                                      {PixelFormat::bayer_bg12, PixelFormat::mono12}}) {
    const cv::Mat mosaic = random_pixels({203, 27}, format);
    for (const int size : {2, 3}) {
      const Image binned = apply_to<Bin>(image(mosaic, format), size);
      EXPECT_EQ(binned.format(), format);
      for (int place = 0; place < 4; ++place) {
        EXPECT_EQ(largest_difference(
                      block_samples(to_mat(binned.host()), place % 2, place / 2),
                      apply<Bin>(block_samples(mosaic, place % 2, place / 2), plain, size)),
                  0);
      }
    }
  }
  EXPECT_TRUE(refuses(
      [&] {
        return Bin(device(), {{7, 9}, PixelFormat::bayer_rg8}, 4);
      },
      {"8x8", "7x9"}));
}

TEST_P(Resampling, PolarFollowsTheStokesParameters) {
  for (const PixelFormat format : {PixelFormat::mono8, PixelFormat::mono16}) {
    cv::Mat pixels = random_pixels({83, 21}, format);
    pixels({0, 0, 2, 2}) = 0;
    const std::array at{block_samples(pixels, 1, 1), block_samples(pixels, 1, 0),
                        block_samples(pixels, 0, 0), block_samples(pixels, 0, 1)};
    const auto result = [&](PolarOutput output) { return apply<Polar>(pixels, format, output); };
    const cv::Mat quarters = result(PolarOutput::angles);
    std::array<std::vector<double>, 4> light;
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(largest_difference(quarters({i % 2 * 41, i / 2 * 10, 41, 10}), at.at(i)), 0);
      light.at(i) = samples_of<double>(at.at(i));
    }
    const auto dolp = samples_of<double>(result(PolarOutput::dolp));
    const auto aolp = samples_of<double>(result(PolarOutput::aolp));
    const auto intensity = samples_of<double>(result(PolarOutput::intensity));
    ASSERT_EQ(dolp.size(), 410U);
    for (std::size_t i = 0; i < dolp.size(); ++i) {
      const double s0 = (light[0][i] + light[1][i] + light[2][i] + light[3][i]) / 2;
      const double s1 = light[0][i] - light[2][i];
      const double s2 = light[1][i] - light[3][i];
      EXPECT_NEAR(dolp[i], s0 > 0 ? std::hypot(s1, s2) / s0 : 0, 1e-6);
      EXPECT_NEAR(aolp[i], std::atan2(s2, s1) / 2, 1e-6);
      EXPECT_EQ(intensity[i], std::floor(s0 / 2 + 0.5));
    }
  }
}

CUGRAB_ON_TARGETS(Resampling, kernel_targets());

TEST(PolarStage, WarnsIfTheBlocksHaveMoved) {
  const auto warnings = [](const std::string& before) {
    const ImageSpec spec{{16, 16}, PixelFormat::mono8};
    return Pipeline(Device::open("cpu"), spec, before + " | polar output=dolp").warnings();
  };
  EXPECT_TRUE(warnings("crop x=2 y=4 width=9 height=8").empty());
  for (const char* before : {"crop x=1 width=8 height=8", "flip axis=x", "bin size=2"}) {
    EXPECT_TRUE(mentions(warnings(before).at(0), {"2x2 blocks"})) << before;
  }
}

TEST(PolarStage, RefusesColoursWithoutAdvisingAConversion) {
  const ImageSpec mosaic{{8, 8}, PixelFormat::bayer_rg8};
  EXPECT_TRUE(refuses([&] { return Polar(Device::open("cpu"), mosaic, PolarOutput::dolp); },
                      {"BayerRG8", "polarised pixel format"}));
}

TEST(WarpStage, RefusesAMatrixWithoutAnInverse) {
  EXPECT_TRUE(refuses([] { return Graph("warp matrix=1,2,0,2,4,5"); }, {"no inverse"}));
  EXPECT_TRUE(refuses([] { return Graph("warp matrix=1,0,0,1"); }, {"6", "9"}));
}

TEST(RemapStage, ReadsItsMapOrSaysWhatIsWrongWithIt) {
  const TempDir folder;
  const auto remap_by = [&](std::string_view type, const std::vector<std::int64_t>& shape) {
    const std::array<double, 4> positions{1, 0, 0.5, 0};
    detail::OutputFile file(folder / "map.npy");
    detail::write_npy_header(file, type, shape);
    file.write(positions.data(), sizeof positions);
    file.commit();
    return Graph("remap map=" + (folder / "map.npy").string());
  };
  const Image frame = to_image(row_of<uchar>({10, 20}), PixelFormat::mono8, Device::open("cpu"));
  Pipeline pipeline(frame.device(), frame.spec(), remap_by("<f8", {2, 1, 2}));
  pipeline.submit(frame);
  EXPECT_TRUE(same_pixels(pipeline.next().image().host(), (cv::Mat_<uchar>(2, 1) << 20, 15)));
  EXPECT_TRUE(refuses([&] { return remap_by("<f8", {2, 2}); }, {"(height, width, 2)"}));
  EXPECT_TRUE(refuses([&] { return remap_by("<u2", {2, 4, 2}); }, {"floats"}));
  EXPECT_TRUE(refuses([&] { return remap_by("<f8", {9000, 9000, 2}); }, {"cut short"}));
  const std::string text = folder.write("map.txt", "1 0 0.5 0 and more").string();
  EXPECT_TRUE(refuses([&] { return Graph("remap map=" + text); }, {"not a .npy"}));
}

}  // namespace
}  // namespace cugrab::test
