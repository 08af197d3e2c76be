#include "cugrab/cugrab.hpp"
#include "kernels/every_operation.hpp"
#include "sources/suppliers.hpp"
#include "sources/videos.hpp"
#include "support/allocation_counter.hpp"
#include "support/cameras.hpp"
#include "support/network.hpp"
#include "support/process.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

class FrameLoop : public TargetTest {
 protected:
  [[nodiscard]] std::uint64_t allocations_of(Camera camera) const {
    FlowSetPool pool(device(), camera.flow_set_info(), 4, memory());
    AcquisitionOptions options;
    options.on_event = [](const CameraEvent& /*event*/) {};
    Acquisition acquisition(camera, pool, {}, options);
    EXPECT_TRUE(acquisition.next());
    const std::uint64_t running = allocations();
    for (int i = 0; i < 200; ++i) EXPECT_TRUE(acquisition.next());
    return allocations() - running;
  }
};

TEST_P(FrameLoop, AllocatesNothingOnAnyThread) {
  Camera camera = open_counting_camera("sim", 5000);
  camera.set("Scene", "Conveyor");
  FlowSetPool pool(device(), camera.flow_set_info(), 4, memory());
  Image edges(device(), camera.size(), camera.format(), memory());
  Stream stream(device());

  for (const Release release : {Release::synchronize, Release::deferred}) {
    AcquisitionOptions options{release};
    // A busy machine can starve the camera, and logging that warning would allocate.
    options.on_event = [](const CameraEvent& /*event*/) {};
    const std::uint64_t before_start = allocations();
    Acquisition acquisition(camera, pool, {}, options);
    const auto run = [&](int frames) {
      for (int i = 0; i < frames; ++i) {
        const Frame frame = acquisition.next();
        const Lease lease = frame.lease();
        sobel(lease.on(stream), edges, stream);
      }
      static_cast<void>(edges.host());
      static_cast<void>(acquisition.counts());
    };
    run(1);  // CUDA loads a kernel when it is first used.
    const std::uint64_t running = allocations();
    run(200);
    EXPECT_EQ(allocations() - running, 0U);
    EXPECT_GT(running, before_start);
  }
}

TEST_P(FrameLoop, PipesAndFeedsAllocateNothing) {
  EXPECT_EQ(allocations_of(EndlessPipe().camera()), 0U);
  EXPECT_EQ(allocations_of(EndlessFeed(WhenFull::wait).camera()), 0U);
  EXPECT_EQ(allocations_of(EndlessFeed(WhenFull::lose).camera()), 0U);
}

TEST_P(FrameLoop, VideosAllocateNothing) {
  if (!can_read_video()) GTEST_SKIP() << "GStreamer is not installed";
  const std::string source = "videotestsrc num-buffers=250 ! video/x-raw,width=64,height=48";
  const TempDir folder;
  const std::string command =
      "gst-launch-1.0 " + source + ",format=I420 ! x264enc ! mp4mux ! filesink location=clip.mp4";
  ASSERT_EQ(Process({"sh", "-c", command}, folder.path()).wait().status, 0);
  EXPECT_EQ(allocations_of(Camera::open("file:" + (folder / "clip.mp4").string())), 0U);
  EXPECT_EQ(allocations_of(Camera::open("gst:" + source)), 0U);
}

TEST_P(FrameLoop, NoPreparedOperationAllocates) {
  Stream stream(device());
  for (const Example& example : every_operation()) {
    const Operation operation = example.prepare(device(), {{64, 8}, example.formats.front()});
    const Image in(device(), operation.input(), memory());
    Image out(device(), operation.output(), memory());
    const auto run = [&] {
      operation(in, out, stream);
      operation(in, out);
    };
    run();
    const std::uint64_t running = allocations();
    for (int i = 0; i < 10; ++i) run();
    EXPECT_EQ(allocations() - running, 0U) << example.name;
  }
}

TEST_P(FrameLoop, NoPipelineAllocates) {
  Camera camera = open_counting_camera("sim", 5000);
  FlowSetPool pool(device(), camera.flow_set_info(), 4, memory());
  for (const bool replays : {true, false}) {
    PipelineOptions options;
    options.memory = memory();
    options.cuda_graph = replays;
    options.profile = !replays;
    Pipeline pipeline(device(), camera.spec(),
                      "blur size=7 | {a: sobel | gamma value=2 | download; tensor; stats}",
                      options);
    Acquisition acquisition(camera, pool);
    const auto run = [&](int frames) {
      for (int i = 0; i < frames; ++i) {
        pipeline.submit(acquisition.next().lease());
        if (pipeline.is_full()) static_cast<void>(pipeline.next().image().host());
      }
    };
    run(4);
    const std::uint64_t running = allocations();
    run(50);
    EXPECT_EQ(allocations() - running, 0U);
    pipeline.next();
  }
}

TEST_P(FrameLoop, TheDirectReceiverAndAnEarlyStartAllocateNothing) {
  if (!has_private_network()) GTEST_SKIP() << "cannot make a network namespace";
  // The simulator allocates until it has filled its history, which has two frames of this size.
  Camera camera = open_counting_camera("sim-gige", 20);
  camera.set("Width", 4096);
  camera.set("Height", 2800);
  camera.set("GevLinkSpeed", 2000);
  camera.set("SimPacketLoss", 0.001);
  FlowSetPool pool(device(), camera.flow_set_info(), 4, memory());
  Pipeline pipeline(device(), camera.spec(), "crop width=64 height=2800", {memory()});
  AcquisitionOptions options;
  options.on_event = [](const CameraEvent& /*event*/) {};
  Acquisition acquisition(camera, pool, {}, options);
  const auto run = [&](int frames) {
    while (frames > 0) {
      ArrivingFrame arriving = acquisition.next_arriving();
      pipeline.start_early(arriving);
      const Frame frame = arriving.finish();
      if (!frame) continue;
      pipeline.submit(frame);
      pipeline.next();
      --frames;
    }
  };
  run(4);
  // An event has a message, so a stretch with a damaged frame or a pause may allocate.
  bool allocates = true;
  for (int stretch = 0; stretch < 10 && allocates; ++stretch) {
    const std::uint64_t before = allocations();
    run(5);
    allocates = allocations() != before;
  }
  EXPECT_FALSE(allocates);
}

CUGRAB_ON_TARGETS(FrameLoop, shipped_targets());

}  // namespace
}  // namespace cugrab::test
