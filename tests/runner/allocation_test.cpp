#include <array>
#include <thread>

#include "counting.hpp"
#include "cugrab/internal/preview.hpp"
#include "support/allocation_counter.hpp"
#include "support/files.hpp"
#include "support/targets.hpp"
#include "support/tiny_model.hpp"

namespace cugrab::test {
namespace {

/// Runs a runner whose first sink saves files, and counts on the thread that handles the frames.
void expect_no_allocations_while_saving(Runner& runner) {
  std::array<std::uint64_t, 100> counts{};
  std::size_t frames = 0;
  runner.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    counts[frames++] = allocations_on_this_thread();
  });
  runner.run(Until::frames(counts.size()));
  EXPECT_GT(runner.report().files.at(0).saved, 0U);
  EXPECT_EQ(counts[99] - counts[10], 0U);
}

class RunnerLoop : public TargetTest {
 protected:
  [[nodiscard]] Runner make_runner() const {
    RunnerOptions options;
    options.pipeline.memory = memory();
    return {open_counting_camera(), device(), Graph("sobel | stats"), options};
  }
};

TEST_P(RunnerLoop, AllocatesNothingWhileASinkKeepsResultsInBatches) {
  Runner runner = make_runner();
  std::array<ResultLease, 20> batch;
  std::array<std::uint64_t, 200> counts{};
  std::size_t frames = 0;
  runner.add([&](const Frame& /*frame*/, const ResultLease& results) {
    if (frames % batch.size() == 0) batch = {};
    batch[frames % batch.size()] = results;
    static_cast<void>(results->image().host(Access::read));
    counts[frames++] = allocations();
  });
  runner.run(Until::frames(counts.size()));
  EXPECT_GT(counts[19], counts[0]);
  EXPECT_EQ(counts[190] - counts[80], 0U);
}

TEST_P(RunnerLoop, AllocatesNothingOnItsOwnThreadWhileFilesAreSaved) {
  const TempDir folder;
  Runner runner = make_runner();
  runner.add(std::make_shared<FileSink>((folder / "%d.png").string()));
  expect_no_allocations_while_saving(runner);
}

TEST_P(RunnerLoop, AllocatesNothingToHandBoxesToFilesAndViewers) {
  require_inference();
  if (IsSkipped()) return;
  const TempDir folder;
  const auto model = folder.write(
      "m.onnx",
      TinyModel({1, 3, 32, 32}).fixed_output("y", {1, 1, 6}, {4, 8, 20, 16, 0.75F, 0}).bytes());
  RunnerOptions options;
  options.pipeline.memory = memory();
  Graph graph("detect model=" + model.string());
  const auto preview = std::make_shared<detail::Preview>(graph, options);
  Runner runner(open_counting_camera(), device(), graph, options);
  std::uint64_t before = 0;
  std::uint64_t allocated = 0;
  std::uint64_t pictures = 0;
  runner.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    before = allocations_on_this_thread();
  });
  runner.add(std::make_shared<FileSink>((folder / "boxes.jsonl").string()));
  runner.add(preview);
  runner.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    if (pictures >= 2) allocated += allocations_on_this_thread() - before;
    const auto shown = preview->render({{64, 64}, {}}, 0).value_or(detail::Rendering{});
    EXPECT_EQ(shown.objects.size(), 1U);
    pictures = shown.number;
    std::this_thread::sleep_for(std::chrono::milliseconds(26));  // A preview skips sooner frames.
  });
  runner.run(Until::frames(6));
  EXPECT_EQ(pictures, 6U);
  EXPECT_EQ(allocated, 0U);
}

TEST_P(RunnerLoop, AllocatesNothingOnItsOwnThreadWhileItDecidesAndSignals) {
  const TempDir folder;
  RunnerOptions options;
  options.pipeline.memory = memory();
  options.save_if = "stats.maximum % 2 == 1 && blobs.total_area > 0";
  options.signals = {"UserOutput1"};
  Runner runner(open_counting_camera(), device(), Graph("stats | blobs"), options);
  runner.add(std::make_shared<FileSink>((folder / "%d.png").string()));
  runner.add(std::make_shared<FileSink>((folder / "all.csv").string()));
  expect_no_allocations_while_saving(runner);
}

/// ONNX Runtime allocates, but a batch never runs on the thread that handles the frames.
TEST_P(RunnerLoop, AllocatesNothingOnItsOwnThreadWhileCamerasShareBatches) {
  require_inference();
  if (IsSkipped() || HasFatalFailure()) return;
  const TempDir folder;
  Graph graph;
  graph.input().infer(folder.write("m.onnx", means_model({-1, 3, 4, 4}).bytes())).output("raw");
  Runner first(open_counting_camera(), device(), graph);
  Runner second(open_counting_camera(), device(), graph);
  std::array<std::uint64_t, 60> counts{};
  std::size_t sets = 0;
  first.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    counts[sets++] = allocations_on_this_thread();
  });
  MatchOptions by_count;
  by_count.by = MatchBy::count;
  run_together({&first, &second}, Until::frames(counts.size()), by_count);
  ASSERT_EQ(sets, counts.size());
  EXPECT_EQ(counts[59] - counts[10], 0U);
}

CUGRAB_ON_TARGETS(RunnerLoop, shipped_targets());

}  // namespace
}  // namespace cugrab::test
