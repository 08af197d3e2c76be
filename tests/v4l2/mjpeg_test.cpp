#include <algorithm>
#include <cstring>

#include "cugrab/cugrab.hpp"
#include "event_text.hpp"
#include "mock_driver.hpp"
#include "support/allocation_counter.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr Size mjpeg_size{96, 64};

/// Returns gentle ramps, which JPEG keeps to within a few levels.
cv::Mat ramps(Size size, int blue) {
  cv::Mat_<cv::Vec3b> pixels(size.height, size.width);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) pixels(y, x) = cv::Vec3i(2 * x, 3 * y, blue);
  }
  return std::move(pixels);
}

Bytes jpeg_of(const cv::Mat& pixels) {
  const Device cpu = Device::open("cpu");
  JpegEncoder encoder(cpu, 89);
  const Image image = to_image(pixels, PixelFormat::rgb8, cpu);
  encoder(image);
  return encoder.bytes();
}

Bytes::iterator find_marker(Bytes& jpeg, std::uint8_t code) {
  const Bytes marker{0xFF, code};
  return std::search(jpeg.begin(), jpeg.end(), marker.begin(), marker.end());
}

/// The encoder puts the tables just before the scan.
Bytes without_huffman_tables(Bytes jpeg) {
  jpeg.erase(find_marker(jpeg, 0xC4), find_marker(jpeg, 0xDA));
  return jpeg;
}

class V4l2Mjpeg : public TargetTest {
 protected:
  void SetUp() override {
    TargetTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    pool_.emplace(device(), camera_.flow_set_info(), 3, memory());
    acquisition_.emplace(camera_, *pool_, Until(), events_.options());
  }

  /// Sends a frame, and compares what both a stream and the CPU then see with the picture.
  void expect_picture(const Bytes& jpeg, int blue) {
    driver_->send({jpeg});
    const Frame frame = acquisition_->wait_for(std::chrono::seconds(30)).frame;
    ASSERT_TRUE(frame);
    const cv::Mat at_base(mjpeg_size.height, mjpeg_size.width, CV_8UC3);
    std::memcpy(at_base.data, frame.base(), dense_bytes(frame.spec()));
    Stream stream(device());
    Image copied(device(), frame.spec());
    copy(frame.on(stream), copied, stream);
    EXPECT_LE(cv::norm(to_mat(copied.host()), ramps(mjpeg_size, blue), cv::NORM_INF), 10);
    EXPECT_TRUE(same_pixels(copied.host(), at_base));
    EXPECT_TRUE(same_pixels(frame.host(), at_base));
  }

  std::shared_ptr<MockDriver> driver_ =
      std::make_shared<MockDriver>(MockModel{{{V4L2_PIX_FMT_MJPEG, 0, {mjpeg_size}}}});
  Camera camera_ = driver_->camera();
  EventText events_;
  std::optional<FlowSetPool> pool_;
  std::optional<Acquisition> acquisition_;
};

TEST_P(V4l2Mjpeg, DecodesWhatCamerasSend) {
  const bool has_nvjpeg = JpegDecoder(device()).engine() == "nvJPEG";
  RecordProperty("decoder", has_nvjpeg ? "nvJPEG" : "libjpeg-turbo");
  const CaptureMethod best = has_nvjpeg ? CaptureMethod::gpu_decode : CaptureMethod::cpu_decode;
  expect_picture(without_huffman_tables(jpeg_of(ramps(mjpeg_size, 40))), 40);
  EXPECT_EQ(acquisition_->capture_method(), best);

  Bytes padded = jpeg_of(ramps(mjpeg_size, 80));
  padded.insert(find_marker(padded, 0xDA), 5, 0);
  padded.insert(padded.end(), 100, 0);
  expect_picture(padded, 80);
  EXPECT_EQ(acquisition_->capture_method(), best);

  Bytes endless = jpeg_of(ramps(mjpeg_size, 120));
  endless.resize(endless.size() - 2);
  expect_picture(endless, 120);
  EXPECT_EQ(acquisition_->capture_method(), CaptureMethod::cpu_decode);

  for (const int blue : {160, 200, 240}) expect_picture(jpeg_of(ramps(mjpeg_size, blue)), blue);
  EXPECT_EQ(acquisition_->capture_method(), best);
}

TEST_P(V4l2Mjpeg, CountsDamagedFramesAndGoesOn) {
  const Bytes whole = jpeg_of(ramps(mjpeg_size, 50));
  const std::vector<Bytes> damaged{{whole.begin(), whole.end() - 200},
                                   {whole.begin(), whole.begin() + 100},
                                   Bytes(500, 0xFF),
                                   jpeg_of(ramps({96, 80}, 50))};
  for (const Bytes& bytes : damaged) {
    driver_->send({bytes});
    expect_picture(whole, 50);
  }
  EXPECT_EQ(acquisition_->counts().incomplete, damaged.size());
  EXPECT_EQ(acquisition_->counts().lost, 0U);
}

TEST_P(V4l2Mjpeg, AllocatesNothingButWhatTheCodecDoes) {
  if (JpegDecoder(device()).engine() == "nvJPEG")
    GTEST_SKIP() << "nvJPEG's allocations would count";
  const MockDriver::Shot shot{without_huffman_tables(jpeg_of(ramps(mjpeg_size, 50)))};
  expect_picture(shot.bytes, 50);
  const std::uint64_t running = allocations();
  for (int i = 0; i < 20; ++i) {
    driver_->send(shot);
    static_cast<void>(acquisition_->next());
  }
  EXPECT_EQ(allocations() - running, 0U);
}

CUGRAB_ON_TARGETS(V4l2Mjpeg, pool_targets());

}  // namespace
}  // namespace cugrab::test
