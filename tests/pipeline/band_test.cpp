#include <cstring>

#include "cugrab/cugrab.hpp"
#include "cugrab/internal/early_start.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

/// Starts a pipeline on the top of an image, and then changes those rows behind its back. The
/// result's first row shows whether the early work was used.
class Bands : public TargetTest {
 protected:
  void lend(const ImageSpec& spec) {
    lease_.release();
    Buffer buffer(device(), dense_bytes(spec), memory());
    detail::Internals::state(buffer).expect_refills();
    pixels_ = ImageView(buffer.host(Access::write), spec.size, spec.format);
    fill(*pixels_, random_pixels(spec.size, spec.format));
    lease_ = image_.emplace(std::move(buffer), spec).lend();
  }

  [[nodiscard]] detail::BufferState& buffer() const { return detail::Internals::buffer(lease_); }

  void start(Pipeline& pipeline, int rows) {
    detail::start_on_band(pipeline, {buffer(), detail::Internals::layout(lease_), rows});
    buffer().settle();
  }

  void clear_top(int rows) const { std::memset(pixels_->data(), 0, pixels_->row_bytes() * rows); }

  static cv::Mat result_of(Pipeline& pipeline, const Lease& frame) {
    pipeline.submit(frame);
    const Results& results = pipeline.next();
    if (pipeline.outputs().front().image) return to_mat(results.image().host());
    const Tensor& tensor = results.tensor();
    cv::Mat bytes(1, static_cast<int>(tensor.spec().size_bytes()), CV_8U);
    std::memcpy(bytes.data, tensor.host(), bytes.total());
    return bytes;
  }

  static bool are_equal(const cv::Mat& a, const cv::Mat& b) {
    return cv::norm(a, b, cv::NORM_INF) == 0;
  }

  std::optional<ImageView> pixels_;
  std::optional<ImportedImage> image_;
  Lease lease_;
};

TEST_P(Bands, TheFirstKernelRunsEarlyIfItNeedsOnlyNearbyRows) {
  const std::vector<std::pair<PixelFormat, const char*>> pipelines{
      {PixelFormat::mono8, "sobel"},
      {PixelFormat::mono16, "blur size=5"},
      {PixelFormat::mono8, "blur size=15"},
      {PixelFormat::mono8, "blur size=3"},
      {PixelFormat::rgb8, "blur size=9 kind=box"},
      {PixelFormat::mono8, "threshold window=21"},
      {PixelFormat::mono8, "close size=7 shape=ellipse"},
      {PixelFormat::mono16, "median size=5"},
      {PixelFormat::bayer_rg8, "bin size=3"},
      {PixelFormat::mono8, "polar output=intensity"},
      {PixelFormat::mono8, "map expr=v/2+y"},
      {PixelFormat::mono8, "flip axis=x"},
      {PixelFormat::mono8, "crop x=3 y=5 width=200 height=150 | sobel"},
      {PixelFormat::rgb8, "resize width=100 height=70 filter=area"},
      {PixelFormat::rgb8, "tensor"},
      {PixelFormat::bayer_gb8, "demosaic"},
      {PixelFormat::bayer_rg8, "demosaic method=best"},
      {PixelFormat::bayer_rg8,
       "demosaic method=bilinear | resize width=64 height=64 fit=letterbox | tensor"}};
  for (const auto& [format, text] : pipelines) {
    SCOPED_TRACE(text);
    lend({{320, 200}, format});
    Pipeline pipeline(device(), lease_.spec(), text, {memory(), {}, 1});
    EXPECT_TRUE(mentions(pipeline.explain(), {"1", "can start while a frame is arriving"}));
    const cv::Mat expected = result_of(pipeline, lease_);
    // Each of the pipeline's two sets of results must hold something else beforehand.
    clear_top(200);
    for (int i = 0; i < 2; ++i) EXPECT_FALSE(are_equal(result_of(pipeline, lease_), expected));
    fill(*pixels_, random_pixels(lease_.size(), format));
    for (const int rows : {1, 77, 78, 150}) start(pipeline, rows);
    clear_top(100);
    EXPECT_TRUE(are_equal(result_of(pipeline, lease_), expected));
  }
}

TEST_P(Bands, ALargeFrameIsUploadedInBandsOfAnySize) {
  lend({{4096, 1400}, PixelFormat::mono8});
  Pipeline pipeline(device(), lease_.spec(), "upload | threshold value=100", {memory(), {}, 1});
  const cv::Mat expected = to_mat(*pixels_) > 100;
  for (const int rows : {1200, 1390}) start(pipeline, rows);
  clear_top(1380);
  EXPECT_TRUE(are_equal(result_of(pipeline, lease_), expected));
}

TEST_P(Bands, TheLastRowsAreComputedBeforeTheFrameEnds) {
  for (const char* text : {"sobel", "upload | sobel", "blur size=15 | flip axis=y"}) {
    SCOPED_TRACE(text);
    lend({{320, 201}, PixelFormat::mono8});
    PipelineOptions options{memory(), {}, 1};
    options.cuda_graph = false;
    options.fuse = false;
    Pipeline pipeline(device(), lease_.spec(), text, options);
    const cv::Mat expected = result_of(pipeline, lease_);
    clear_top(201);
    for (int i = 0; i < 2; ++i) EXPECT_FALSE(are_equal(result_of(pipeline, lease_), expected));
    fill(*pixels_, random_pixels(lease_.size(), PixelFormat::mono8));
    for (const int rows : {150, 201, 201}) start(pipeline, rows);
    clear_top(201);
    EXPECT_TRUE(are_equal(result_of(pipeline, lease_), expected));
  }
}

TEST_P(Bands, EarlyWorkIsDroppedIfAnythingHasChanged) {
  const std::vector<std::function<void(Pipeline&)>> changes{
      [&](Pipeline& /*pipeline*/) { static_cast<void>(lease_.host()); },
      [&](Pipeline& /*pipeline*/) {
        lease_.release();
        lease_ = image_->lend();
      },
      [&](Pipeline& pipeline) { pipeline.set("threshold", "value=101"); },
      [&](Pipeline& pipeline) {
        const Image other(device(), lease_.spec(), memory());
        pipeline.submit(other);
        pipeline.next();
      }};
  for (const auto& change : changes) {
    lend({{64, 40}, PixelFormat::mono8});
    Pipeline pipeline(device(), lease_.spec(), "threshold value=100", {memory(), {}, 1});
    start(pipeline, 30);
    change(pipeline);
    clear_top(40);
    EXPECT_EQ(cv::countNonZero(result_of(pipeline, lease_)), 0);
  }
}

CUGRAB_ON_TARGETS(Bands, (std::vector<Target>{{"cpu", Memory::host},
                                              {"strict", Memory::mapped},
                                              {"strict", Memory::staged},
                                              {"cuda", Memory::mapped},
                                              {"cuda", Memory::staged},
                                              {"cuda", Memory::automatic}}));

TEST(BandPlans, AStageThatNeedsTheWholeFrameWaitsForIt) {
  for (const char* text :
       {"flip axis=y", "rotate angle=90", "flip axis=y | sobel", "threshold value=otsu", "blobs"}) {
    const Pipeline pipeline(Device::open("cpu"), {{64, 40}, PixelFormat::mono8}, text);
    EXPECT_TRUE(mentions(pipeline.explain(), {"no step can start"})) << text;
  }
}

}  // namespace
}  // namespace cugrab::test
