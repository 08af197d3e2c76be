#include "cugrab/gray.hpp"

#include "placed.hpp"
#include "support/expect.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

class Gray : public TargetTest {};

TEST_P(Gray, EqualsOpenCvAtAnySizeOffsetAndPitch) {
  Stream stream(device());
  for (const auto format : {PixelFormat::rgb8, PixelFormat::rgb16}) {
    for (const Size size : {Size{1, 1}, Size{21, 3}, Size{4133, 5}}) {
      const cv::Mat pixels = random_pixels(size, format);
      expect_any_alignment(
          stream, memory(), pixels, format, reference_gray(pixels), gray_format(format),
          [&](const ImageView& in, const ImageView& out) { gray(in, out, stream); });
    }
  }
}

CUGRAB_ON_TARGETS(Gray, image_targets());

TEST(GrayFormat, KeepsTheDepthAndTakesOnlyRgb) {
  EXPECT_EQ(gray_format(PixelFormat::rgb12), PixelFormat::mono12);
  EXPECT_TRUE(refuses([] { return gray_format(PixelFormat::bayer_rg8); }, {"BayerRG8"}));
}

}  // namespace
}  // namespace cugrab::test
