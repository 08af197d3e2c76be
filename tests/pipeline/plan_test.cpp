// What is decided for a GPU, which can be seen without one.

#include "plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cugrab/cugrab.hpp"
#include "support/expect.hpp"
#include "support/strict_backend.hpp"

namespace cugrab::test {
namespace {

using F = PixelFormat;

constexpr Size large{4096, 3000};

detail::PipelinePlan plan_of(F format, std::string_view text, bool fuses) {
  const Device device = strict_device(StrictBackend::Pace::stepped);
  detail::PipelinePlan plan{
      device,
      detail::resolve_graph(device, {large, format}, detail::Internals::state(Graph(text)), fuses)};
  plan.steps = detail::group(plan.resolved, fuses);
  detail::schedule(plan);
  return plan;
}

std::string steps_of(F format, std::string_view text, bool fuses = true) {
  std::vector<std::string> steps;
  for (const StepInfo& step : describe_steps(plan_of(format, text, fuses))) {
    steps.push_back(fmt::format("{}", fmt::join(step.stages, "+")));
  }
  return fmt::format("{}", fmt::join(steps, " "));
}

TEST(Planning, InsertsEachConversionOnce) {
  EXPECT_EQ(steps_of(F::bayer_rg12p, "a: sobel; b: gamma value=2", false),
            "unpack demosaic gray sobel gamma");
  EXPECT_EQ(steps_of(F::yuv422_uyvy, "tensor | layout to=nhwc", false), "rgb tensor layout");
}

TEST(Planning, RemovesWhatCancels) {
  EXPECT_EQ(steps_of(F::mono8,
                     "flip axis=x | flip axis=x | rgb | gray | convert bits=8 | "
                     "resize width=4096 height=3000 | tensor | layout to=nchw",
                     false),
            "tensor");
}

TEST(Planning, ACropIsAView) {
  const char* text = "crop x=10 width=500 height=500 | crop x=1 y=2 width=50 height=60 | sobel";
  for (const bool fuses : {true, false}) {
    const detail::PipelinePlan plan = plan_of(F::mono8, text, fuses);
    ASSERT_EQ(plan.steps.size(), 1U);
    EXPECT_EQ(plan.steps[0].view->x, 11);
    EXPECT_EQ(plan.arena_bytes, 0U);
  }
}

TEST(Planning, ARawFrameBecomesATensorInOneKernelThatSkipsRows) {
  const char* text =
      "demosaic method=bilinear | balance r=2 | gamma value=2 | resize width=640 "
      "height=640 fit=letterbox | tensor | layout to=nhwc";
  EXPECT_EQ(steps_of(F::bayer_rg12p, text), "unpack+demosaic+balance+gamma+resize+tensor");
  const std::size_t tensor_bytes = sizeof(float) * 3 * 640 * 640;
  EXPECT_LT(describe_steps(plan_of(F::bayer_rg8, text, true))[0].bytes_moved - tensor_bytes,
            std::size_t{4096} * 2000);
}

TEST(Planning, DoesNotFuseWhatWouldBeComputedTooOften) {
  EXPECT_EQ(steps_of(F::mono12, "blur size=5 | gamma value=2 | sobel"), "blur gamma+sobel");
  EXPECT_EQ(steps_of(F::bayer_rg8, "resize width=4000 height=2900"), "demosaic resize");
  EXPECT_EQ(steps_of(F::bayer_rg8, "a: gamma value=2; b: gray"), "demosaic gamma gray");
}

TEST(Planning, AFilterOfALargeMono8ImageStartsItsOwnKernel) {
  EXPECT_EQ(steps_of(F::mono8, "blur size=5 | gamma value=2 | sobel"), "blur+gamma sobel");
  EXPECT_EQ(steps_of(F::bayer_rg8, "gray | median size=3 | threshold value=9"),
            "demosaic+gray median+threshold");
}

TEST(Planning, ALongChainTakesTurnsInTwoImages) {
  const detail::PipelinePlan plan = plan_of(F::mono8, "sobel|sobel|sobel|sobel|sobel|sobel", true);
  EXPECT_EQ(plan.arena_bytes, std::size_t{2} * large.width * large.height);
  EXPECT_EQ(plan.streams, 1U);
}

TEST(Planning, BranchesGetStreamsAndMemoryOfTheirOwn) {
  const detail::PipelinePlan plan = plan_of(F::mono8, "a: sobel | sobel; b: sobel | sobel", true);
  EXPECT_NE(plan.steps[0].stream, plan.steps[2].stream);
  EXPECT_NE(plan.steps[0].offset, plan.steps[2].offset);
}

TEST(Planning, TheLargestDownloadStartsFirst) {
  detail::PipelinePlan plan = plan_of(F::mono8, "a: sobel; b: convert bits=16; c: tensor", true);
  for (const std::size_t output : {0, 1}) {
    const std::size_t value = plan.resolved.outputs[output].value;
    plan.steps.push_back({detail::Step::Kind::download, {value}, value});
  }
  plan.arena_bytes = 0;
  detail::schedule(plan);
  std::vector<std::string> order;
  for (const StepInfo& step : describe_steps(plan)) order.push_back(step.stages.back());
  EXPECT_EQ(fmt::format("{}", fmt::join(order, " ")), "convert download sobel download tensor");
}

TEST(Planning, LeavesOutWhatLeadsNowhere) {
  const Device cpu = Device::open("cpu");
  Graph graph("a: sobel; b: gamma value=2");
  const Graph copy = graph;
  graph.remove_output("a");
  EXPECT_EQ(Pipeline(cpu, {{8, 8}, F::mono8}, graph).steps().size(), 1U);
  EXPECT_EQ(copy.outputs().size(), 2U);
  graph.remove_output("b");
  EXPECT_TRUE(refuses([&] { return Pipeline(cpu, {{8, 8}, F::mono8}, graph); }, {"no output"}));
}

}  // namespace
}  // namespace cugrab::test
