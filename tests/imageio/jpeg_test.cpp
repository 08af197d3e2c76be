#include <opencv2/imgproc.hpp>

#include "kernels/on_device.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

cv::Mat smooth_pixels(PixelFormat format) {
  cv::Mat pixels;
  cv::resize(random_pixels({8, 5}, format), pixels, {161, 99}, 0, 0, cv::INTER_CUBIC);
  return pixels;
}

class Jpeg : public OperationTest {};

TEST_P(Jpeg, EachEngineReadsWhatEachWrites) {
  const Device cpu = Device::open("cpu");
  Stream stream(device());
  JpegDecoder decoder(device());
  std::cout << "JPEG through " << decoder.engine() << '\n';
  for (const int quality : {80, 95}) {
    JpegEncoder encoder(device(), quality);
    for (const PixelFormat format : {PixelFormat::rgb8, PixelFormat::mono8}) {
      const cv::Mat pixels = smooth_pixels(format);
      const Image in = image(pixels, format);
      encoder(in, stream);
      const std::vector<std::uint8_t> bytes = encoder.bytes();
      EXPECT_EQ(jpeg_spec(bytes.data(), bytes.size()), in.spec());

      Image here(device(), in.spec(), memory());
      decoder(bytes.data(), bytes.size(), here, stream);
      EXPECT_GT(cv::PSNR(to_mat(here.host()), pixels), 35);
      Image on_cpu(cpu, in.spec());
      JpegDecoder{cpu}(bytes.data(), bytes.size(), on_cpu);
      EXPECT_GT(cv::PSNR(to_mat(on_cpu.host()), pixels), 35);
    }
  }
}

TEST_P(Jpeg, DamageAndMismatchesAreRefused) {
  JpegEncoder encoder(device());
  encoder(image(smooth_pixels(PixelFormat::rgb8), PixelFormat::rgb8));
  const std::vector<std::uint8_t> bytes = encoder.bytes();
  JpegDecoder decoder(device());
  Image out(device(), {161, 99}, PixelFormat::rgb8, memory());
  Image small(device(), {16, 9}, PixelFormat::rgb8, memory());
  EXPECT_TRUE(refuses([&] { decoder(bytes.data(), bytes.size() / 2, out); }, {"JPEG"}));
  EXPECT_TRUE(refuses([&] { decoder("no picture", 10, out); }, {"JPEG"}));
  EXPECT_TRUE(refuses([&] { decoder(bytes.data(), bytes.size(), small); }, {"161x99", "16x9"}));
  EXPECT_TRUE(is_uniform(out.host(), 0));
}

TEST_P(Jpeg, ARealFrameGivesItsKnownPixels) {
  const auto files = real_files({".jpg"});
  if (files.empty()) GTEST_SKIP() << no_real_data;
  const Image expected = read_image(std::filesystem::path(files[0]).replace_extension(".png"));
  const std::string bytes = read_bytes(files[0]);
  Image out(device(), expected.spec(), memory());
  JpegDecoder{device()}(bytes.data(), bytes.size(), out);
  EXPECT_LE(largest_difference(to_mat(out.host()), to_mat(expected.host())), 1);
}

CUGRAB_ON_TARGETS(Jpeg, kernel_targets());

TEST(JpegFile, DeepSamplesAreScaledToTheirDepth) {
  const TempDir folder;
  const Image white =
      to_image(cv::Mat(8, 8, CV_16U, 4095), PixelFormat::mono12, Device::open("cpu"));
  write_image(folder / "a.JPEG", white.host());
  const Image read = read_image(folder / "a.JPEG");
  EXPECT_TRUE(is_uniform(read.host(), 255));
}

}  // namespace
}  // namespace cugrab::test
