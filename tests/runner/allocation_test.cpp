#include <array>

#include "counting.hpp"
#include "support/allocation_counter.hpp"
#include "support/files.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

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
  std::array<std::uint64_t, 100> counts{};
  std::size_t frames = 0;
  runner.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    counts[frames++] = allocations_on_this_thread();
  });
  runner.run(Until::frames(counts.size()));
  EXPECT_GT(runner.report().files.at(0).saved, 0U);
  EXPECT_EQ(counts[99] - counts[10], 0U);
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
  std::array<std::uint64_t, 100> counts{};
  std::size_t frames = 0;
  runner.add([&](const Frame& /*frame*/, const ResultLease& /*results*/) {
    counts[frames++] = allocations_on_this_thread();
  });
  runner.run(Until::frames(counts.size()));
  EXPECT_GT(runner.report().files.at(0).saved, 0U);
  EXPECT_EQ(counts[99] - counts[10], 0U);
}

CUGRAB_ON_TARGETS(RunnerLoop, shipped_targets());

}  // namespace
}  // namespace cugrab::test
