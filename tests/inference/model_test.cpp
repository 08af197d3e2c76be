#include <cstdlib>
#include <list>

#include "cugrab/cugrab.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"
#include "support/tiny_model.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

class Models : public TargetTest {
 protected:
  void SetUp() override {
    TargetTest::SetUp();
    if (!IsSkipped()) require_inference();
  }

  std::filesystem::path save(const TinyModel& model) const {
    return folder_.write("model.onnx", model.bytes());
  }

  [[nodiscard]] Image plain(const cv::Scalar& colour, Size size = {8, 6}) const {
    return to_image(cv::Mat(size.height, size.width, CV_8UC3, colour), PixelFormat::rgb8, device(),
                    memory());
  }

  static void expect_means(const Prediction& prediction, const cv::Scalar& colour) {
    const ArrayView means = prediction.host("means");
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(means[c], colour[c] / 255, 1e-4) << "channel " << c;
  }

  TempDir folder_;
};

TEST_P(Models, RunInTheOrderOfTheirOwnStreamOrAnother) {
  for (const Provider provider : {Provider::automatic, Provider::cpu}) {
    Model model(device(), save(means_model({1, 3, 6, 8})), {provider});
    Stream other(device());
    Tensor input(device(), model.input(), memory());
    std::list<Image> pictures;
    std::list<Prediction> predictions;
    for (int i = 0; i < 6; ++i) {
      pictures.push_back(plain(cv::Scalar(i, 100 + i, 255)));
      predictions.emplace_back(device(), model.outputs());
    }
    auto prediction = predictions.begin();
    int turn = 0;
    for (const Image& picture : pictures) {
      Stream& stream = turn++ < 3 ? model.stream() : other;
      if (GetParam().device != "strict") delay(stream, 5ms);
      tensor(picture, input, {}, stream);
      model(input, *prediction++, stream);
    }
    turn = 0;
    for (const Prediction& result : predictions) {
      expect_means(result, cv::Scalar(turn, 100 + turn, 255));
      ++turn;
    }
  }
}

/// CUGRAB_TEST_PROVIDER names the provider that this machine's runtime should choose for a GPU.
TEST_P(Models, SayWhichProviderTheyUse) {
  const auto path = save(means_model({1, 3, 6, 8}));
  const Model model(device(), path);
  const char* expected = device().is_gpu() ? std::getenv("CUGRAB_TEST_PROVIDER") : "cpu";
  if (expected != nullptr) {
    EXPECT_EQ(to_string(model.provider()), expected) << model.description();
  }
  EXPECT_TRUE(mentions(model.description(), {"model.onnx", "provider"}));
  if (model.provider() != Provider::cpu) return;
  EXPECT_TRUE(mentions(model.description(), {"CPU", device().is_gpu() ? "Not on CUDA" : ""}));
  EXPECT_TRUE(refuses([&] { return Model(device(), path, {Provider::cuda}); }, {"CUDA provider"}));
}

TEST_P(Models, TakeOpenSizesOtherLayoutsAndOtherTypes) {
  TinyModel tiny({-1, -1, -1, 3}, TinyModel::f16);
  tiny.node("same", "Identity", {"x"}).output("same", TinyModel::f16);
  tiny.node("wide", "Cast", {"x"}, "to", TinyModel::f32);
  tiny.node("best", "ArgMax", {"wide"}, "axis", 3).output("best", TinyModel::i64);
  EXPECT_TRUE(refuses([&] { return Model(device(), save(tiny)); }, {"size open"}));

  Graph graph;
  graph.input().infer(save(tiny)).output("raw");
  const Image picture = plain({0, 51, 255});
  Pipeline pipeline(device(), picture.spec(), graph);
  pipeline.submit(picture);
  const Prediction& prediction = pipeline.next().prediction();
  EXPECT_EQ(to_string(prediction.arrays().at(0)), "1x6x8x3 f16");
  EXPECT_EQ(to_string(prediction.arrays().at(1)), "1x6x8x1 i64");
  EXPECT_NEAR(prediction.host("same")[142], 0.2, 1e-4);
  EXPECT_EQ(prediction.host("same")[141], 0);
  EXPECT_EQ(prediction.host("best")[47], 2);
  EXPECT_TRUE(refuses([&] { return prediction.host("bets").data; }, {"'best'"}));
}

TEST_P(Models, KeepFramesInFlightApartInAPipeline) {
  Graph graph;
  graph.input().infer(save(means_model({1, 3, 4, 4}))).download().output("raw");
  graph.input().then("gray").output("gray");
  PipelineOptions options;
  options.depth = 3;
  options.profile = true;
  Pipeline pipeline(device(), {{8, 6}, PixelFormat::rgb8}, graph, options);
  std::list<Image> pictures;
  for (int i = 0; i < 8; ++i) {
    pipeline.submit(pictures.emplace_back(plain(cv::Scalar(10 * i, 7, 200))));
    if (pipeline.is_full()) expect_means(pipeline.next().prediction(), {10.0 * (i - 2), 7, 200});
  }
  const std::vector<StepInfo> steps = pipeline.steps();
  const auto model = std::find_if(steps.begin(), steps.end(),
                                  [](const StepInfo& step) { return step.provider.has_value(); });
  ASSERT_NE(model, steps.end());
  EXPECT_EQ(model->stages, std::vector<std::string>{"infer"});
  EXPECT_TRUE(model->time.has_value());
}

TEST_P(Models, ReportAFailedRunAndGoOn) {
  TinyModel tiny({1, 3, 6, 8});
  tiny.constant("table", {1}, {42}).node("brightest", "ReduceMax", {"x"}, "keepdims", 0);
  tiny.node("index", "Cast", {"brightest"}, "to", TinyModel::i64);
  tiny.node("y", "Gather", {"table", "index"}).output("y");
  Graph graph;
  graph.input().infer(save(tiny), {Provider::cpu}).output("raw");
  const Image white = plain({255, 255, 255});
  const Image black = plain({0, 0, 0});
  Pipeline pipeline(device(), white.spec(), graph);
  pipeline.submit(white);
  pipeline.submit(black);
  EXPECT_TRUE(refuses<Error>([&] { return &pipeline.next(); }, {"model.onnx' failed", "Gather"}));
  EXPECT_EQ(pipeline.next().prediction().host()[0], 42);

  Results results(device(), pipeline.outputs());
  pipeline(white, results);
  EXPECT_TRUE(refuses<Error>([&] { return results.prediction().host().data; }, {"failed"}));
}

TEST_P(Models, RefuseWhatTheyCannotRun) {
  const auto loading = [&](const TinyModel& tiny) {
    return [this, path = save(tiny)] { return Model(device(), path); };
  };
  EXPECT_TRUE(refuses(loading(means_model({300, 3, 6, 8})), {"300x3x6x8", "256 images"}));
  EXPECT_TRUE(refuses(loading(means_model({1, 3, 70000, 8})), {"65535"}));
  EXPECT_TRUE(refuses(loading(means_model({1, 3, 6, 8}).input("z", {1})), {"2 inputs"}));
  EXPECT_TRUE(refuses(
      loading(TinyModel({1, 1, 2, 2}).node("y", "NonZero", {"x"}).output("y", TinyModel::i64)),
      {"'y' depends on the picture"}));
  const std::string whole = means_model({1, 3, 6, 8}).bytes();
  for (const std::string& damaged : {whole.substr(0, 40), std::string(), std::string("<html>")}) {
    EXPECT_TRUE(refuses([&] { return Model(device(), folder_.write("bad.onnx", damaged)); },
                        {"cannot load", "bad.onnx"}));
  }

  Model model(device(), save(means_model({1, 3, 6, 8})));
  Tensor right(device(), model.input());
  Tensor wrong(device(), {{8, 8}});
  Prediction out(device(), model.outputs());
  Prediction foreign(device(), {{"means", {3}}});
  EXPECT_TRUE(refuses([&] { model(wrong, out); }, {"1x3x6x8", "1x3x8x8"}));
  EXPECT_TRUE(refuses([&] { model(right, foreign); }, {"outputs()"}));
}

CUGRAB_ON_TARGETS(Models, (std::vector<Target>{{"cpu", Memory::host},
                                               {"strict", Memory::managed},
                                               {"cuda", Memory::staged},
                                               {"cuda", Memory::mapped}}));

}  // namespace
}  // namespace cugrab::test
