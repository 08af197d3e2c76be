#include "cugrab/cugrab.hpp"
#include "cugrab/opencv.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

const ImageSpec spec{{101, 7}, PixelFormat::rgb8};

class Transfers : public TargetTest {};

TEST_P(Transfers, ThereAndBackOnTwoStreams) {
  const cv::Mat pixels = random_pixels(spec.size, spec.format);
  const Memory locked = device().is_gpu() ? Memory::mapped : Memory::automatic;
  const Image source = to_image(pixels, spec.format, device(), locked);
  Image back(device(), spec, locked);
  Image middle(device(), spec, memory());
  Stream first(device());
  Stream second(device());
  delay(first, 20ms);
  upload(source, middle, first);
  download(middle, back, second);
  EXPECT_TRUE(same_pixels(back.host(), pixels));
}

TEST_P(Transfers, WithoutAStreamTheResultIsReady) {
  const cv::Mat pixels = random_pixels(spec.size, spec.format);
  cv::Mat back(pixels.size(), pixels.type());
  Image middle(device(), spec, memory());
  upload(as_view(pixels, spec.format), middle);
  download(middle, as_view(back, spec.format));
  EXPECT_EQ(cv::norm(back, pixels), 0);
  EXPECT_TRUE(refuses([&] { download(middle, as_view(back.rowRange(0, 3), spec.format)); },
                      {"101x7", "101x3"}));
}

TEST_P(Transfers, AStreamWaitsForAnother) {
  Stream first(device());
  Stream second(device());
  delay(first, 50ms);
  second.wait(first);
  second.synchronize();
  EXPECT_TRUE(first.query());
}

TEST_P(Transfers, ScratchIsSharedOnceItsStreamHasPassed) {
  Stream first(device());
  Stream second(device());
  ScratchPool pool(device());
  Image result(device(), spec, memory());
  for (const int value : {1, 2}) {
    const Scratch scratch = pool.take(spec, first);
    cugrab::fill(scratch.view(), value, first);
    delay(first, 20ms);
    copy(scratch.view(), result, first);
  }
  const auto overwrite = [&](Stream& stream) {
    const Scratch scratch = pool.take(spec, stream);
    cugrab::fill(scratch.view(), 9, stream);
  };
  EXPECT_LT(pool.size_bytes(), 2 * row_bytes(101, spec.format) * 7);
  overwrite(second);
  EXPECT_TRUE(is_uniform(result.host(), 2));

  first.synchronize();
  second.synchronize();
  const std::size_t allocated = pool.size_bytes();
  Stream third(device());
  overwrite(third);
  EXPECT_EQ(pool.size_bytes(), allocated);
}

TEST_P(Transfers, OpenCvSeesTheSameMemory) {
  Image image(device(), spec, memory());
  const ImageView host = image.host();
  EXPECT_EQ(as_mat(host).ptr(3), host.row(3));
  EXPECT_EQ(as_mat(host).type(), CV_8UC3);
  EXPECT_TRUE(refuses([&] { return as_gpu_mat(host); }, {"'host'", "on(stream)"}));
  EXPECT_TRUE(
      refuses([&] { return as_view(as_mat(host), PixelFormat::mono8); }, {"CV_8UC3", "Mono8"}));
  if (!device().is_gpu()) return;
  Stream stream(device());
  const ImageView view = image.on(stream);
  EXPECT_EQ(as_gpu_mat(view).ptr(3), view.row(3));
  cugrab::fill(as_view(as_gpu_mat(view), spec.format), 5, stream);
  EXPECT_TRUE(is_uniform(image.host(), 5));
}

CUGRAB_ON_TARGETS(Transfers, image_targets());

}  // namespace
}  // namespace cugrab::test
