#include <deque>
#include <future>

#include "cugrab/cugrab.hpp"
#include "support/cameras.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/targets.hpp"
#include "support/tiny_model.hpp"

namespace cugrab::test {
namespace {

class ModelBatches : public TargetTest {
 protected:
  static constexpr ImageSpec gray{{8, 6}, PixelFormat::mono8};

  void SetUp() override {
    TargetTest::SetUp();
    if (!IsSkipped()) require_inference();
  }

  /// Gives each image's "mean", and the "size" of the batch that the image ran in.
  static TinyModel telling_model(std::int64_t batch, std::int64_t width = 8) {
    TinyModel tiny({batch, 1, 3, width});
    tiny.node("mean", "GlobalAveragePool", {"x"}).output("mean");
    tiny.constant("first", {1}, {0}).node("axis", "Cast", {"first"}, "to", TinyModel::i64);
    tiny.node("shape", "Shape", {"x"}).node("count", "Gather", {"shape", "axis"});
    tiny.node("real", "Cast", {"count"}, "to", TinyModel::f32);
    return tiny.node("zero", "Sub", {"mean", "mean"})
        .node("size", "Add", {"zero", "real"})
        .output("size");
  }

  /// Gives the first image's mean less the second's.
  static TinyModel difference_model(std::int64_t batch) {
    TinyModel tiny({batch, 1, 3, 8});
    tiny.input("y", {batch, 1, 3, 8}).node("less", "Sub", {"x", "y"});
    return tiny.node("mean", "GlobalAveragePool", {"less"}).output("mean");
  }

  /// With the default options here, only a full batch or an idle thread ends a wait quickly.
  std::string stage(const TinyModel& tiny, const std::string& options = "deadline_ms=10000") {
    const auto path = folder_.write(std::to_string(++files_) + ".onnx", tiny.bytes());
    return "infer model=" + path.string() + " " + options + " | download";
  }

  std::deque<Pipeline> pipelines(std::size_t count, const std::string& text) {
    std::deque<Pipeline> all;
    while (all.size() < count) all.emplace_back(device(), gray, text);
    return all;
  }

  Image plain(int level, int height = gray.size.height) const {
    Image image(device(), {8, height}, gray.format, memory());
    const ImageView view = image.host();
    for (int y = 0; y < view.height(); ++y) std::fill_n(view.row<std::uint8_t>(y), 8, level);
    return image;
  }

  static long level_of(const Results& results) {
    return std::lround(255 * results.prediction().host("mean")[0]);
  }
  static double batch_size_of(const Results& results) {
    return results.prediction().host("size")[0];
  }

  /// Sends sets of frames from this thread, and checks each result.
  void expect_sets(std::deque<Pipeline>& all, double batch_size) const {
    for (int set = 0; set < 5; ++set) {
      std::deque<Image> images;
      int level = 20 * set;
      for (Pipeline& each : all) each.submit(images.emplace_back(plain(++level)));
      for (auto each = all.rbegin(); each != all.rend(); ++each) {
        const Results& results = each->next();
        EXPECT_EQ(level_of(results), level--);
        EXPECT_EQ(batch_size_of(results), batch_size);
      }
    }
  }

  TempDir folder_;
  int files_ = 0;
};

TEST_P(ModelBatches, RunASetTogetherAndKeepItsResultsApart) {
  for (const char* options : {"deadline_ms=10000", "deadline_ms=10000 provider=cpu"}) {
    // A slot of 7 by 3 floats is not aligned, so its tensor is copied in.
    for (const int width : {8, 7}) {
      auto three = pipelines(3, stage(telling_model(-1, width), options));
      expect_sets(three, 3);
      EXPECT_TRUE(mentions(three[0].explain(), {"is shared", "up to 3"}));
    }
  }
  auto padded = pipelines(3, stage(telling_model(4)));
  expect_sets(padded, 4);
  auto split = pipelines(4, stage(telling_model(-1), "batch=3 deadline_ms=10000"));
  expect_sets(split, 2);
  auto also_tensor = pipelines(
      2, "resize width=8 height=3 | tensor | {kept: none; " + stage(telling_model(-1)) + "}");
  expect_sets(also_tensor, 2);
}

TEST_P(ModelBatches, RunOneByOneWhereTheyMust) {
  for (const std::string& text : {stage(telling_model(1)), stage(telling_model(-1), "batch=1"),
                                  stage(telling_model(-1), "share=no")}) {
    auto two = pipelines(2, text);
    expect_sets(two, 1);
    EXPECT_EQ(two[0].explain().find("is shared") == std::string::npos,
              text.find("share=no") != std::string::npos);
  }
  auto mixing = pipelines(
      2, stage(telling_model(-1).node("mixed", "Softmax", {"mean"}, "axis", 0).output("mixed")));
  expect_sets(mixing, 1);
  EXPECT_TRUE(mentions(mixing[0].explain(), {"'mixed' depends on the other images"}));
  auto pooled = pipelines(2, stage(telling_model(-1).fixed_output("one", {1, 2}, {3, 4})));
  expect_sets(pooled, 1);
  EXPECT_TRUE(mentions(pooled[0].explain(), {"'one' is not the batch"}));
}

TEST_P(ModelBatches, NeverMakeASingleCameraWait) {
  auto alone = pipelines(1, stage(telling_model(-1)));
  expect_sets(alone, 1);
  auto fixed = pipelines(1, stage(telling_model(4)));
  expect_sets(fixed, 4);
  // The other pipeline belongs to this thread, and so cannot send a frame while this one waits.
  auto two = pipelines(2, stage(telling_model(-1)));
  const Image image = plain(9);
  two[0].submit(image);
  EXPECT_EQ(level_of(two[0].next()), 9);
  Results results(device(), two[1].outputs());
  two[1](image, results);
  EXPECT_EQ(level_of(results), 9);
}

TEST_P(ModelBatches, GoOnWithoutASilentOrAStalledCamera) {
  auto three = pipelines(3, stage(telling_model(-1), "deadline_ms=5"));
  const Image stalled = plain(200);
  three[1].submit(stalled);
  std::async(std::launch::async, [&] {
    for (int level = 0; level < 20; ++level) {
      const Image image = plain(level);
      three[0].submit(image);
      EXPECT_EQ(level_of(three[0].next()), level);
    }
  }).get();
  EXPECT_EQ(level_of(three[1].next()), 200);
  three[2].submit(stalled);  // It is destroyed with its frame in flight.
  three.clear();
}

TEST_P(ModelBatches, KeepThreadsApartWhilePipelinesComeAndGo) {
  const std::string text = stage(telling_model(-1), "deadline_ms=1");
  std::vector<std::future<void>> cameras;
  cameras.reserve(5);
  for (int camera = 0; camera < 5; ++camera) {
    cameras.push_back(std::async(std::launch::async, [&, camera] {
      std::deque<Image> images;
      for (int i = 0; i < 10; ++i) images.push_back(plain(50 * camera + i));
      PipelineOptions options;
      options.profile = camera == 0;
      for (int life = 0; life < 3; ++life) {
        Pipeline pipeline(device(), gray, text, options);
        int done = 0;
        for (const Image& image : images) {
          pipeline.submit(image);
          if (!pipeline.is_full()) continue;
          EXPECT_EQ(level_of(pipeline.next()), 50 * camera + done++);
        }
      }
    }));
  }
  for (std::future<void>& camera : cameras) camera.get();
}

TEST_P(ModelBatches, LoadAChangedFileAgain) {
  const std::string text = stage(telling_model(1));
  auto before = pipelines(1, text);
  static_cast<void>(folder_.write("1.onnx", telling_model(2).bytes()));
  auto after = pipelines(1, text);
  expect_sets(before, 1);
  expect_sets(after, 2);
}

TEST_P(ModelBatches, ReportAFailedBatchToEachFrameAndGoOn) {
  TinyModel tiny = telling_model(-1);
  tiny.constant("table", {1}, {42}).node("brightest", "GlobalMaxPool", {"x"});
  tiny.node("index", "Cast", {"brightest"}, "to", TinyModel::i64);
  tiny.node("y", "Gather", {"table", "index"}).output("y");
  auto two = pipelines(2, stage(tiny, "provider=cpu deadline_ms=10000"));
  const Image white = plain(255);
  const Image black = plain(0);
  two[0].submit(white);
  two[1].submit(black);
  for (Pipeline& each : two) EXPECT_TRUE(refuses<Error>([&] { return &each.next(); }, {"Gather"}));
  expect_sets(two, 2);
}

TEST_P(ModelBatches, TakeAPairInItsOrder) {
  for (const int batch : {-1, 1, 2}) {
    auto two = pipelines(2, stage(difference_model(batch)));
    const Image dark = plain(10);
    const Image bright = plain(70);
    EXPECT_TRUE(refuses([&] { two[0].submit(dark); }, {"2 inputs", "pair"}));
    two[0].pair_with(two[1]);
    two[0].submit(bright);
    two[1].submit(dark);
    two[1].submit(bright);
    two[0].submit(dark);
    for (const int difference : {60, -60}) {
      for (Pipeline& each : two) EXPECT_EQ(level_of(each.next()), difference);
    }
    two[0].submit(dark);
    EXPECT_TRUE(refuses([&] { two[0].submit(dark); }, {"in turn"}));
    EXPECT_TRUE(refuses([&] { return &two[0].next(); }, {"no partner"}));
  }

  Model model(device(), folder_ / "1.onnx");
  Tensor first(device(), model.input());
  Tensor second(device(), model.input());
  tensor(plain(51, 3), second);
  Prediction out(device(), model.outputs());
  model(first, second, out);
  EXPECT_NEAR(out.host()[0], -0.2, 1e-5);
  EXPECT_TRUE(refuses([&] { model(first, out); }, {"two inputs"}));
}

TEST_P(ModelBatches, ServeRunnersWithAndWithoutMatching) {
  for (const bool matches : {false, true}) {
    const Graph graph(stage(telling_model(-1), matches ? "deadline_ms=10000" : ""));
    std::deque<Runner> runners;
    std::vector<Runner*> all;
    while (all.size() < 3) {
      all.push_back(&runners.emplace_back(open_counting_camera(), device(), graph));
      all.back()->add([&](const Frame& frame, const ResultLease& results) {
        EXPECT_EQ(level_of(*results), static_cast<long>(frame.info().id % 256));
        EXPECT_TRUE(!matches || batch_size_of(*results) == 3);
      });
    }
    MatchOptions by_count;
    by_count.by = MatchBy::count;
    run_together(all, Until::frames(20), matches ? std::optional(by_count) : std::nullopt);
    for (const Runner& runner : runners) EXPECT_EQ(runner.report().processed, 20U);
  }
}

/// On a GPU, this model's runs are replayed as CUDA graphs. The telling model's runs are not,
/// because it passes its batch size through the host.
TEST_P(ModelBatches, GiveRunnersTheResultsOfTheirOwnFramesInReplays) {
  TinyModel tiny({-1, 1, 3, 8});
  const Graph graph(stage(tiny.node("mean", "GlobalAveragePool", {"x"}).output("mean"), ""));
  std::deque<Runner> runners;
  std::vector<Runner*> all;
  for (const double rate_hz : {500, 700, 1100}) {
    all.push_back(&runners.emplace_back(open_counting_camera("sim", rate_hz), device(), graph));
    all.back()->add([&](const Frame& frame, const ResultLease& results) {
      EXPECT_EQ(level_of(*results), static_cast<long>(frame.info().id % 256));
    });
  }
  run_together(all, Until::frames(40));
  for (const Runner& runner : runners) EXPECT_EQ(runner.report().processed, 40U);
}

TEST_P(ModelBatches, RefuseBadOptionsAndModels) {
  for (const char* options : {"batch=0", "batch=257", "deadline_ms=-1", "deadline_ms=10001"}) {
    EXPECT_TRUE(refuses([&] { return Graph(stage(telling_model(1), options)); }, {"from"}));
  }
  EXPECT_TRUE(refuses(
      [&] {
        return pipelines(1, stage(telling_model(2).fixed_output("one", {1, 2}, {3, 4})));
      },
      {"takes 2 images", "'one' is 1x2"}));
  auto single = pipelines(2, stage(telling_model(1)));
  EXPECT_TRUE(refuses([&] { single[0].pair_with(single[1]); }, {"two inputs"}));
  auto apart = pipelines(2, stage(difference_model(1), "share=no"));
  EXPECT_TRUE(refuses([&] { apart[0].pair_with(apart[1]); }, {"one copy"}));
}

CUGRAB_ON_TARGETS(ModelBatches, (std::vector<Target>{{"cpu", Memory::host},
                                                     {"strict", Memory::managed},
                                                     {"cuda", Memory::staged}}));

}  // namespace
}  // namespace cugrab::test
