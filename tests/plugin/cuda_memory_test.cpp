#include "harness.hpp"

namespace cugrab::test {
namespace {

const char* const cuda_caps = "video/x-raw(memory:CUDAMemory)";

bool is_cuda(const SharedBuffer& buffer) {
  return gst_memory_is_type(gst_buffer_peek_memory(buffer.get(), 0), "gst.cuda.memory") != FALSE;
}

/// GStreamer downloads CUDA memory when it is mapped, so these tests need none of its elements.
class CudaMemory : public testing::Test {
 protected:
  void SetUp() override {
    require_gpu();
    if (IsSkipped() || HasFatalFailure()) return;
    load_plugin();
    unsigned major = 0;
    unsigned minor = 0;
    unsigned other = 0;
    gst_version(&major, &minor, &other, &other);
    if (minor < 24) GTEST_SKIP() << "CUDA memory needs GStreamer 1.24";
  }
};

class CudaElements : public CudaMemory {
 protected:
  void SetUp() override {
    CudaMemory::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    GstElementFactory* factory = gst_element_factory_find("cudaupload");
    if (factory == nullptr) GTEST_SKIP() << "GStreamer's nvcodec plugin has no elements here";
    gst_object_unref(factory);
  }
};

TEST_F(CudaMemory, TheSourceDeliversItFromEveryKindOfPool) {
  for (const std::string memory : {"staged", "mapped", "managed"}) {
    for (const Size size : {Size{128, 30}, Size{67, 30}}) {
      SCOPED_TRACE(memory + " " + to_string(size));
      SharedBuffer buffer;
      {
        Harness source(simulator(size, "RGB8") + " memory=" + memory, cuda_caps);
        buffer = source.pull();
      }
      EXPECT_TRUE(is_cuda(buffer));
      EXPECT_TRUE(equal(pixels_of(buffer, size, CV_8UC3), simulated(size, "RGB8", "none")));
    }
  }
}

TEST_F(CudaMemory, TheSourceDeliversAPipelinesResult) {
  Harness source(simulator({128, 30}, "BayerRG8"), cuda_caps);
  const SharedBuffer buffer = source.pull();
  EXPECT_TRUE(is_cuda(buffer));
  EXPECT_TRUE(
      equal(pixels_of(buffer, {128, 30}, CV_8UC3), simulated({128, 30}, "BayerRG8", "demosaic")));
}

TEST_F(CudaMemory, TheFilterTakesAndGivesIt) {
  const cv::Mat edges = reference_sobel(simulated({67, 30}, "Mono8", "none"), 8);
  for (const std::string input : {"video/x-raw", cuda_caps}) {
    for (const std::string output : {"video/x-raw", cuda_caps}) {
      SCOPED_TRACE(testing::Message() << input << " to " << output);
      Harness harness(
          simulator({67, 30}, "Mono8") + " ! " + input + " ! cugrabfilter pipeline=sobel", output);
      const SharedBuffer buffer = harness.pull();
      EXPECT_EQ(is_cuda(buffer), output == cuda_caps);
      EXPECT_TRUE(equal(pixels_of(buffer, {67, 30}, CV_8UC1), edges));
    }
  }
}

TEST_F(CudaElements, DownloadWhatTheSourceDelivers) {
  Harness harness(simulator({67, 30}, "RGB8") + " ! " + cuda_caps + " ! cudadownload",
                  "video/x-raw");
  EXPECT_TRUE(
      equal(pixels_of(harness.pull(), {67, 30}, CV_8UC3), simulated({67, 30}, "RGB8", "none")));
}

TEST_F(CudaElements, SurroundTheFilter) {
  Harness harness(simulator({67, 30}, "RGB8") + " ! video/x-raw ! cudaupload ! " + cuda_caps +
                      " ! cugrabfilter pipeline=\"flip axis=x\" ! " + cuda_caps + " ! cudadownload",
                  "video/x-raw");
  EXPECT_TRUE(equal(pixels_of(harness.pull(), {67, 30}, CV_8UC3),
                    simulated({67, 30}, "RGB8", "flip axis=x")));
}

TEST(WithoutCudaMemory, TheCpuRefusesIt) {
  EXPECT_TRUE(
      mentions(Harness("cugrabsrc camera=sim device=cpu", cuda_caps).error(), "CUDAMemory"));
}

}  // namespace
}  // namespace cugrab::test
