#include "command.hpp"
#include "cugrab/image_file.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using namespace std::string_literals;

class PipelineCommand : public CommandTest {};

TEST_F(PipelineCommand, EachOutputGoesToItsOwnFile) {
  const auto report = run_json(
      grab_counter +
      "-n 3 -p 'none | {small: resize width=8 height=6; dim: map expr=v*0+7 | tensor type=f16;"
      "light: map expr=9 | stats}' -o small=s/%d.png -o dim=t.raw"s)["cameras"][0];
  EXPECT_EQ(folder_.names(),
            (std::vector<std::string>{"s", "s/0.png", "s/1.png", "s/2.png", "t.raw"}));
  EXPECT_EQ(read_image(folder_ / "s/2.png").size(), (Size{8, 6}));
  EXPECT_EQ(read_bytes(folder_ / "t.raw").size(), 2U * 64 * 48);
  EXPECT_EQ(report["stats_by_name"]["light"]["mean"], 9);
}

TEST_F(PipelineCommand, AnUnclearOutputIsRefused) {
  const std::string grab = grab_counter + "-n 1 -p 'edges: sobel; soft: blur size=3; stats' "s;
  expect_bad_input(grab + "-o out.png", {"NAME=FILE", "edges", "soft"});
  expect_bad_input(grab + "-o egdes=out.png", {"'edges'"});
  expect_bad_input(grab + "-o stats=out.png", {"statistics"});
  expect_bad_input(grab + "-o edges=a.png -o edges=b.png", {"twice"});
  expect_bad_input(grab + "-o edges=a.png -o soft=./a.png", {"a.png"});
}

TEST_F(PipelineCommand, ExplainPrintsThePlanAndStops) {
  const Outcome outcome =
      run(grab_counter + "--set PixelFormat=BayerRG12p --no-fuse --no-graph --explain"s);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(
      mentions(outcome.out, {"64x48 BayerRG12p", "unpack", "demosaic", "64x48 RGB12", "sobel",
                             "Fusion   off: as asked", "step by step: as asked", "arena"}));
}

TEST_F(PipelineCommand, ProfileReportsEachStep) {
  const std::string line =
      grab_counter + "-n 4 --memory mapped -p 'blur size=3 | sobel' --profile"s;
  const auto steps = run_json(line)["cameras"][0]["steps"];
  ASSERT_GE(steps.size(), 2U);
  EXPECT_EQ(steps.back()["stages"][0], "sobel");
  for (const auto& step : steps) EXPECT_GT(step["time_us"], 0);
  EXPECT_TRUE(mentions(run(line).out, {"Profile", "us  sobel"}));
}

TEST_F(PipelineCommand, TheExampleRuns) {
  const Outcome outcome = run("example-pipeline");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_image(folder_ / "preview.jpg").size(), (Size{320, 240}));
}

class FusedCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    require_gpu();
  }

  static std::string grab(const std::string& environment = "CUGRAB_CACHE=cache") {
    return environment + " " + grab_counter + "--explain -n 1 -o out.pgm -p 'sobel | map expr=v+5'";
  }

  Outcome run_and_check(const std::string& line) const {
    std::filesystem::remove(folder_ / "out.pgm");
    Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Image result = read_image(folder_ / "out.pgm");
    EXPECT_TRUE(is_uniform(result.host(), 5));
    return outcome;
  }
};

TEST_F(FusedCommand, ACacheIsSharedAndRebuiltWhenDamaged) {
  run_and_check(grab() + " & first=$!; " + grab() + " && wait $first");
  const auto expect_warm = [&] {
    EXPECT_TRUE(mentions(run_and_check(grab()).out,
                         {"0 compiled, 1 from the cache", "Tuning   from the cache"}));
  };
  expect_warm();
  const Outcome rebuilt = run_and_check("truncate -s -1 cache/* && " + grab());
  EXPECT_TRUE(mentions(rebuilt.out, {"1 compiled", "measured now"}));
  expect_warm();
}

TEST_F(FusedCommand, WithoutNvrtcItRunsUnfusedAndSaysSo) {
  const Outcome outcome = run_and_check(grab("CUGRAB_NVRTC=libabsent.so"));
  EXPECT_TRUE(mentions(outcome.err, {"runs unfused", "libabsent.so"}));
  EXPECT_TRUE(mentions(outcome.out, {"Fusion   off"}));
}

TEST_F(FusedCommand, ACacheThatCannotBeWrittenIsOnlyAWarning) {
  folder_.write("cache", "");
  EXPECT_TRUE(mentions(run_and_check(grab()).err, {"slow to start again", "CUGRAB_CACHE"}));
}

}  // namespace
}  // namespace cugrab::test
