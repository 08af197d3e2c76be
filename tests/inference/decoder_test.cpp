#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "cugrab/cugrab.hpp"
#include "cugrab/internal/model_metadata.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "onnx_providers.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace cugrab::test {
namespace {

using Rows = std::vector<std::vector<float>>;

/// This input's three grids have 32, 8 and 2 cells.
constexpr Size model_input{64, 32};
constexpr std::int64_t grid_cells = 42;

float* numbers(Prediction& prediction, std::size_t array = 0) {
  auto* bytes = static_cast<std::uint8_t*>(detail::Internals::state(prediction).buffer.host());
  return reinterpret_cast<float*>(bytes + detail::Internals::state(prediction).offsets[array]);
}

/// Makes a YOLO output of `count` proposals. `rows` holds the proposals from index `first` on.
Prediction yolo(std::int64_t count, const Rows& rows, bool is_transposed = false,
                std::size_t first = 1) {
  const auto fields = static_cast<std::int64_t>(rows.front().size());
  Prediction prediction(
      Device::open("cpu"),
      {{"out", {1, is_transposed ? fields : count, is_transposed ? count : fields}}});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t f = 0; f < rows[i].size(); ++f) {
      numbers(prediction)[is_transposed ? f * count + first + i : (first + i) * fields + f] =
          rows[i][f];
    }
  }
  return prediction;
}

std::string decoded(const Prediction& prediction, const DetectOptions& options = {}) {
  std::string text;
  for (const Box& b : decode_boxes(prediction, model_input, options)) {
    text += fmt::format("[{:.4g} {:.4g} {:.4g} {:.4g} {:.3g} {}]", b.x1, b.y1, b.x2, b.y2, b.score,
                        b.class_id);
  }
  return text;
}

TEST(Decoders, ReadYoloV8EitherWayRound) {
  const Rows rows{{20, 10, 8, 4, 0.1F, 0.6F}, {40, 20, 2, 2, 0.9F, 0}, {9, 9, 2, 2, 0.2F, 0.2F}};
  const std::string expected = "[39 19 41 21 0.9 0][16 8 24 12 0.6 1]";
  EXPECT_EQ(decoded(yolo(grid_cells, rows, true)), expected);
  EXPECT_EQ(decoded(yolo(grid_cells, rows), {Decoder::yolov8}), expected);
  EXPECT_TRUE(refuses([&] { return decoded(yolo(grid_cells, rows)); }, {"yolov8", "yolox"}));
}

TEST(Decoders, WeighYoloV5ByItsObjectness) {
  EXPECT_EQ(decoded(yolo(3 * grid_cells,
                         {{20, 10, 8, 4, 0.5F, 0.1F, 0.8F}, {9, 9, 2, 2, 0.4F, 0.5F, 0}})),
            "[16 8 24 12 0.4 1]");
  EXPECT_EQ(decoded(yolo(3 * grid_cells, {{20, 10, 8, 4, 0.5F, 1}})), "[16 8 24 12 0.5 0]");
}

TEST(Decoders, LeaveYoloV10AsItSuppressedItself) {
  EXPECT_EQ(decoded(yolo(300, {{1, 2, 30, 20, 0.5F, 17}, {1, 2, 31, 20, 0.7F, 17}})),
            "[1 2 31 20 0.7 17][1 2 30 20 0.5 17]");
}

TEST(Decoders, PlaceYoloXOnItsGrid) {
  // Proposal 37 is in the second row and second column of the grid with stride 16.
  const Prediction prediction =
      yolo(grid_cells, {{0.5F, 0, std::log(2.0F), 0, 1, 0.5F}}, false, 37);
  EXPECT_EQ(decoded(prediction, {Decoder::yolox}), "[8 8 40 24 0.5 0]");
}

TEST(Decoders, PlaceYuNetOnItsGrid) {
  std::vector<ArraySpec> arrays;
  for (const auto& [stride, count] : {std::pair(8, 32), {16, 8}, {32, 2}}) {
    for (const auto& [part, each] : {std::pair("cls", 1), {"obj", 1}, {"bbox", 4}}) {
      arrays.push_back({fmt::format("{}_{}", part, stride), {1, count, each}});
    }
  }
  Prediction prediction(Device::open("cpu"), arrays);
  numbers(prediction, 3)[6] = 0.9F;
  numbers(prediction, 4)[6] = 0.8F;
  numbers(prediction, 5)[24] = 0.25F;
  numbers(prediction, 5)[27] = std::log(0.5F);
  EXPECT_EQ(decoded(prediction), "[28 12 44 20 0.72 0]");
  EXPECT_TRUE(refuses(
      [&] {
        return decode_boxes(prediction, {64, 64}, {Decoder::yunet});
      },
      {"YuNet's outputs"}));
}

TEST(Decoders, SuppressWithinAClassUpToALimit) {
  const float nan = std::nanf("");
  const Prediction prediction = yolo(grid_cells,
                                     {{20, 10, 10, 10, 0.8F, 0},
                                      {21, 10, 10, 10, 0.9F, 0},
                                      {20, 10, 10, 10, 0, 0.5F},
                                      {nan, 10, 10, 10, 1, 0},
                                      {40, 10, -3, 10, 1, 0},
                                      {50, 10, 10, 10, nan, nan}},
                                     true);
  EXPECT_EQ(decoded(prediction), "[16 5 26 15 0.9 0][15 5 25 15 0.5 1]");
  EXPECT_EQ(decoded(prediction, {Decoder::yolo, 0.6, 0.85}),
            "[16 5 26 15 0.9 0][15 5 25 15 0.8 0]");
  EXPECT_EQ(decoded(prediction, {Decoder::yolo, {}, 0.45, 1}), "[16 5 26 15 0.9 0]");
}

TEST(Decoders, PassOverKeyPoints) {
  DetectOptions options;
  options.classes = 1;
  const Prediction prediction = yolo(grid_cells, {{20, 10, 8, 4, 0.6F, 33, 44, 1}}, true);
  EXPECT_EQ(decoded(prediction, options), "[16 8 24 12 0.6 0]");
  options.classes = 5;
  EXPECT_TRUE(refuses([&] { return decoded(prediction, options); }, {"1 to 4 classes"}));
}

TEST(Decoders, RefuseNumbersThatCannotBeScoresOrPixels) {
  const Prediction pose = yolo(grid_cells, {{20, 10, 8, 4, 0.6F, 33, 44, 1}}, true);
  EXPECT_TRUE(refuses([&] { return decoded(pose); }, {"score of 44", "classes="}));
  const Prediction fractions = yolo(300, {{0.5F, 0.5F, 0.25F, 0.5F, 0.9F, 3}});
  EXPECT_TRUE(refuses([&] { return decoded(fractions); }, {"decoder=rtdetr"}));
  EXPECT_TRUE(
      refuses([&] { return decoded(yolo(300, {Rows::value_type(57)})); }, {"no known layout"}));
}

TEST(ModelMetadata, CountsNamesWhateverTheyHold) {
  const std::map<std::string, std::string> entries{
      {"names", R"({0: 'a, b', 1: "it's", 2: 'c\', d'})"},
      {"imgsz", "[480, 640]"},
      {"args", "{'batch': 1, 'nms': True}"}};
  const detail::ModelMetadata metadata = detail::read_metadata(
      [&](const char* key) { return entries.count(key) > 0 ? entries.at(key) : ""; });
  EXPECT_EQ(metadata.classes, 3);
  EXPECT_EQ(metadata.size, (Size{640, 480}));
  EXPECT_TRUE(metadata.is_end_to_end);
}

TEST(Decoders, GiveObjectsInTheInputsPixels) {
  Prediction prediction(Device::open("cpu"), {{"out", {1, 1, 7}}, {"masks", {1, 1, 1, 2}}});
  const std::array row{30.0F, 4.0F, 35.0F, 6.0F, 0.5F, 1.0F, 2.0F};
  std::copy(row.begin(), row.end(), numbers(prediction));
  numbers(prediction, 1)[0] = -1;
  numbers(prediction, 1)[1] = 1;
  auto metadata = std::make_shared<detail::ModelMetadata>();
  metadata->names = {{1, "dog"}};
  detail::Internals::state(prediction).metadata = metadata;

  const DetectedObject object = decode_objects(prediction, model_input).at(0);
  const auto [x1, y1, x2, y2, score, class_id] = object.box;
  EXPECT_EQ(fmt::format("{} {} {} {} {} {}", x1, y1, x2, y2, score, class_id), "30 4 35 6 0.5 1");
  EXPECT_EQ(object.label, "dog");
  ASSERT_TRUE(object.mask);
  const Mask mask = object.mask.value_or(Mask{});
  EXPECT_EQ(mask.runs, (std::vector<std::uint32_t>{2, 3, 2, 3}));
  EXPECT_EQ(mask.area(), 6U);
  EXPECT_EQ(mask.pixels(), (std::vector<std::uint8_t>{0, 0, 255, 255, 255, 0, 0, 255, 255, 255}));
}

TEST(TensorRtCache, GivesRetrainedWeightsAnotherFolder) {
  const TempDir folder;
  const auto first = detail::engine_folder(folder.write("best.onnx", "weights 1"));
  EXPECT_EQ(detail::engine_folder(folder.write("copy.onnx", "weights 1")), first);
  EXPECT_NE(detail::engine_folder(folder.write("best.onnx", "weights 2")), first);
  folder.write("copy.onnx.data", "more weights");
  EXPECT_NE(detail::engine_folder(folder / "copy.onnx"), first);
}

TEST(Decoders, RefuseOtherOutputs) {
  const Prediction classes(Device::open("cpu"), {{"logits", {1, 1000}}});
  EXPECT_TRUE(refuses([&] { return decoded(classes); }, {"1x1000 f32", "infer"}));
  EXPECT_TRUE(refuses([&] { return decoded(yolo(grid_cells, {{1, 2, 3, 4}}, true)); }, {"1x4x42"}));
  EXPECT_TRUE(refuses(
      [&] {
        return decoded(yolo(50, {{1, 2, 3, 4, 5, 6}}), {Decoder::yolox});
      },
      {"that decoder"}));
  EXPECT_TRUE(refuses([&] { return decoded(classes, {Decoder::yolo, 50}); }, {"0 to 1"}));
}

TEST(Boxes, AreOutlinedInsideThePicture) {
  Image picture(Device::open("cpu"), {20, 10}, PixelFormat::rgb8);
  draw_boxes(picture.host(), {{12, 2, 1e9F, 9}, {-9, -9, -1, -1}, {std::nanf(""), 0, 5, 5}});
  cv::Mat expected = cv::Mat::zeros(10, 20, CV_8UC3);
  expected(cv::Rect(12, 2, 8, 7)) = cv::Scalar(0, 255, 0);
  expected(cv::Rect(14, 4, 4, 3)) = cv::Scalar(0, 0, 0);
  EXPECT_TRUE(same_pixels(picture.host(), expected));
}

}  // namespace
}  // namespace cugrab::test
