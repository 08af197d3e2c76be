// A program of its own, because it replaces operator new.

#include <atomic>
#include <cstdlib>
#include <new>

#include "cugrab/cugrab.hpp"
#include "kernels/every_operation.hpp"
#include "support/cameras.hpp"
#include "support/targets.hpp"

namespace {

std::atomic<std::uint64_t>& allocations() {
  static std::atomic<std::uint64_t> count{0};
  return count;
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations();
  return std::malloc(size == 0 ? 1 : size);
}

void* operator new(std::size_t size) {
  if (void* data = operator new(size, std::nothrow)) return data;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, std::size_t /*size*/) noexcept { operator delete(data); }

namespace cugrab::test {
namespace {

class FrameLoop : public TargetTest {};

TEST_P(FrameLoop, AllocatesNothingOnAnyThread) {
  Camera camera = open_counting_camera("sim", 5000);
  camera.set("Scene", "Conveyor");
  FlowSetPool pool(device(), camera.flow_set_info(), 4, memory());
  Image edges(device(), camera.size(), camera.format(), memory());
  Stream stream(device());

  for (const Release release : {Release::synchronize, Release::deferred}) {
    const std::uint64_t before_start = allocations();
    Acquisition acquisition(camera, pool, {}, {release});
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

CUGRAB_ON_TARGETS(FrameLoop, shipped_targets());

}  // namespace
}  // namespace cugrab::test
