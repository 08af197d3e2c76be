#include "text/graph_stages.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace cugrab::detail {
namespace {

/// Adds the options that both `infer` and `detect` have to a stage's own options.
std::vector<OptionDef> with_model_options(std::vector<OptionDef> own) {
  own.insert(own.begin(), file_option("model", "Names an ONNX file."));
  own.push_back(
      text_option("provider", "Chooses ONNX Runtime's provider: auto, cuda, tensorrt or cpu.")
          .by_default("auto"));
  own.push_back(
      integer_option("width", "Sets the input's width, if the model leaves it open.").optional());
  own.push_back(
      integer_option("height", "Sets the input's height, if the model leaves it open.").optional());
  own.push_back(yes_no_option("share", "Shares one copy of the model with other pipelines.")
                    .by_default("yes"));
  own.push_back(integer_option("batch", "Sets the most frames that run as one batch, up to 256.")
                    .by_default("16"));
  own.push_back(
      real_option("deadline_ms", "Sets how long a frame waits for others to fill its batch.")
          .by_default("2"));
  return own;
}

ModelOptions model_options(const OptionValues& values) {
  ModelOptions options;
  options.provider = parse_provider(values.text("provider"));
  if (values.has("width") || values.has("height")) {
    options.size = Size{values.integer("width"), values.integer("height")};
  }
  if (values.has("output")) options.outputs = {values.text("output")};
  options.share = values.is_yes("share");
  options.batch = values.integer("batch");
  // The clamp only prevents an overflow. The graph refuses either bound.
  options.deadline = std::chrono::round<std::chrono::microseconds>(
      std::chrono::duration<double, std::milli>(std::clamp(values.real("deadline_ms"), -1.0, 1e9)));
  return options;
}

GraphStage infer_stage() {
  const auto add = [](const Graph::Node& after, const OptionValues& values) {
    return after.infer(values.text("model"), model_options(values));
  };
  return {{"infer",
           "Runs a model, and gives its raw outputs. An image is first stretched to the model's "
           "size and scaled to the range 0 to 1.",
           "Any, or a tensor", Takes::anything,
           with_model_options(
               {text_option("output", "Keeps only the output of this name.").optional()})},
          add};
}

GraphStage detect_stage() {
  const auto add = [](const Graph::Node& after, const OptionValues& values) {
    DetectOptions options;
    options.decoder = values.choice<Decoder>("decoder");
    if (values.has("threshold")) options.threshold = values.real("threshold");
    if (values.has("classes")) options.classes = values.integer("classes");
    options.overlap = values.real("overlap");
    options.limit = values.integer("limit");
    return after.detect(values.text("model"), options, model_options(values));
  };
  std::vector<OptionDef> options{
      choice_option("decoder",
                    {"auto", "yunet", "yolo", "yolov5", "yolov8", "yolov10", "yolox", "rtdetr"},
                    "Says how the model's outputs are laid out.")
          .by_default("auto"),
      real_option("threshold",
                  "Sets the lowest score that counts. The default depends on the decoder.")
          .optional(),
      real_option("overlap", "Sets the IoU threshold of non-maximum suppression.")
          .by_default("0.45"),
      integer_option("limit", "Sets the largest number of boxes, up to 4096.").by_default("300"),
      integer_option("classes", "Gives the number of classes of a model without metadata.")
          .optional()};
  return {{"detect", "Runs an object detector, and gives its boxes in the frame's pixels.", "Any",
           Takes::anything, with_model_options(std::move(options))},
          add};
}

GraphStage layout_stage() {
  const auto add = [](const Graph::Node& after, const OptionValues& values) {
    return after.layout(values.choice<TensorLayout>("to"));
  };
  return {{"layout",
           "Reorders the axes of a tensor.",
           "A tensor",
           Takes::anything,
           {choice_option("to", {"nchw", "nhwc"}, "Chooses the new order.")}},
          add};
}

}  // namespace

const std::vector<GraphStage>& graph_stages() {
  using After = const Graph::Node&;
  using Values = const OptionValues&;
  // The list is never destroyed, because another thread may read a pipeline while the program
  // exits.
  static const auto& stages = *new std::vector<GraphStage>{
      layout_stage(),
      infer_stage(),
      detect_stage(),
      {{"upload", "Copies the frame to the GPU first, even if reading it in place would be faster.",
        "Any"},
       [](After after, Values) { return after.upload(); }},
      {{"download",
        "Sends an output to the host as soon as it is ready, and not only when it is asked for.",
        "Any"},
       [](After after, Values) { return after.download(); }},
      {{"none", "Passes its input on unchanged.", "Any"},
       [](After after, Values) { return after; }}};
  return stages;
}

}  // namespace cugrab::detail
