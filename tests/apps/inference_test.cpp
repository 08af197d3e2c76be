#include <sstream>

#include "command.hpp"
#include "cugrab/image_file.hpp"
#include "support/images.hpp"
#include "support/tiny_model.hpp"

namespace cugrab::test {
namespace {

using namespace std::string_literals;
using nlohmann::json;

class InferenceCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    require_inference();
    folder_.write("means.onnx", means_model({1, 3, -1, -1}).bytes());
    folder_.write(
        "one box.onnx",
        TinyModel({1, 3, 32, 32}).fixed_output("y", {1, 1, 6}, {4, 8, 20, 16, 0.75F, 0}).bytes());
  }

  static std::vector<json> lines_of(const std::string& text) {
    std::vector<json> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(json::parse(line));
    return lines;
  }

  const std::string detect_ = grab_counter + "-p \"detect model='one box.onnx'\" "s;
};

TEST_F(InferenceCommand, DetectWritesALineAFrameAndDraws) {
  const Outcome outcome = run(detect_ + "-n 3 -o new/boxes.jsonl -o last.png --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(mentions(outcome.err, {"'one box.onnx' runs on", "provider"}));
  const json boxes = json::parse(R"([{"x1":8,"y1":8,"x2":40,"y2":24,"score":0.75,"class":0}])");
  const std::vector<json> lines = lines_of(read_bytes(folder_ / "new/boxes.jsonl"));
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[2], (json{{"frame", 2}, {"boxes", boxes}}));
  EXPECT_EQ(json::parse(outcome.out)["cameras"][0]["boxes"], boxes);
  EXPECT_EQ(lines_of(run(detect_ + "-n 3 -o -").out), lines);

  const Image drawn = read_image(folder_ / "last.png");
  const cv::Mat pixels = to_mat(drawn.host());
  EXPECT_EQ(pixels.at<cv::Vec3b>(8, 39), cv::Vec3b(0, 255, 0));
  EXPECT_EQ(pixels.at<cv::Vec3b>(16, 20), pixels.at<cv::Vec3b>(0, 0));
}

TEST_F(InferenceCommand, InferWritesRawOutputs) {
  const std::string infer = grab_counter + "-n 2 -p 'map expr=51 | infer model=means.onnx"s;
  ASSERT_EQ(run(infer + "' -o a.jsonl").status, 0);
  const json means = lines_of(read_bytes(folder_ / "a.jsonl")).at(1)["outputs"]["means"];
  EXPECT_EQ(means["shape"], (json{1, 3, 1, 1}));
  EXPECT_NEAR(means["values"][2], 0.2, 1e-4);
  ASSERT_EQ(run(infer + " output=means' -o %d.npy").status, 0);
  const std::string file = read_bytes(folder_ / "1.npy");
  EXPECT_TRUE(mentions(file, {"'<f4'", "(1, 3, 1, 1)"}));
  EXPECT_EQ(file.size() % 64, 12U);
  EXPECT_EQ(run(infer + "' -o -").out.size(), 2U * 4 * (3 + 3 * 64 * 48));
}

TEST_F(InferenceCommand, MistakesAreFoundBeforeTheCameraStarts) {
  const auto grab = [](const std::string& rest) { return grab_counter + "-n 1 -p "s + rest; };
  expect_bad_input(grab("'detect model=none.onnx'"), {"stage 1", "'none.onnx'", "No such file"});
  expect_bad_input(grab("'detect model=means.onnx' --device cpu"), {"1x3x1x1", "infer"});
  expect_bad_input(grab("'infer model=means.onnx | sobel'"), {"stage 2", "follow a model"});
  expect_bad_input(grab("'tensor | infer model=means.onnx' --device cpu"), {"1x3x48x64", "1x1x48"});
  expect_bad_input(grab("'infer model=means.onnx provider=npu'"), {"'npu'", "tensorrt"});
  expect_bad_input(grab("'infer model=means.onnx' -o a.npy --device cpu"), {"output=", "same"});
  expect_bad_input(grab("sobel -o a.jsonl"), {"detect or infer"});
  expect_bad_input("CUGRAB_ONNXRUNTIME=/none.so " + grab("'infer model=means.onnx'"),
                   {"ONNX Runtime", "/none.so", "scripts/setup"});
}

TEST_F(InferenceCommand, AFullDiskEndsTheRun) {
  const Outcome outcome = run("ln -s /dev/full a.jsonl; " + detect_ + "-o a.jsonl");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"a.jsonl", "No space"}));
}

TEST_F(InferenceCommand, TheExampleRunsTwoPictures) {
  for (const auto& [name, colour] :
       {std::pair("red.jpg", cv::Scalar(200, 9, 9)), {"blue.jpg", cv::Scalar(9, 9, 200)}}) {
    const Image picture =
        to_image(cv::Mat(90, 120, CV_8UC3, colour), PixelFormat::rgb8, Device::open("cpu"));
    write_image(folder_ / name, picture.host());
  }
  const Outcome outcome = run("example-inference means.onnx red.jpg blue.jpg");
  EXPECT_TRUE(mentions(outcome.out, {"best 0 with 0.7", "\nbest 2 with 0.7"})) << outcome.err;
}

}  // namespace
}  // namespace cugrab::test
