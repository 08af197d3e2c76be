#include "cugrab/internal/decoders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cugrab/error.hpp"
#include "grid.hpp"
#include "yolo_layout.hpp"

namespace cugrab::detail {
namespace {

std::string yunet_name(const char* part, int stride) { return fmt::format("{}_{}", part, stride); }

bool is_yunet(const std::vector<ArraySpec>& arrays, Size input) {
  const auto has = [&](const char* part, int stride, std::size_t each) {
    return std::any_of(arrays.begin(), arrays.end(), [&](const ArraySpec& array) {
      return array.name == yunet_name(part, stride) &&
             array.count() == each * Grid(input, stride).cells;
    });
  };
  return std::all_of(usual_strides.begin(), usual_strides.end(), [&](int stride) {
    return has("cls", stride, 1) && has("obj", stride, 1) && has("bbox", stride, 4);
  });
}

std::vector<Candidate> yunet_candidates(const Prediction& prediction, Size input,
                                        double threshold) {
  std::vector<Candidate> boxes;
  for (const int stride : usual_strides) {
    const Grid grid(input, stride);
    const ArrayView cls = prediction.host(yunet_name("cls", stride));
    const ArrayView obj = prediction.host(yunet_name("obj", stride));
    const ArrayView raw = prediction.host(yunet_name("bbox", stride));
    for (std::size_t cell = 0; cell < grid.cells; ++cell) {
      const double score = cls[cell] * obj[cell];
      if (!(score >= threshold)) continue;
      const std::size_t at = 4 * cell;
      boxes.push_back({grid.box(cell, {raw[at], raw[at + 1], raw[at + 2], raw[at + 3]})});
      boxes.back().box.score = static_cast<float>(score);
    }
  }
  return boxes;
}

Box yolox_box(std::size_t proposal, Size input, const std::array<double, 4>& raw) {
  Grid grid(input, usual_strides.front());
  for (; proposal >= grid.cells; grid = Grid(input, 2 * grid.stride)) proposal -= grid.cells;
  return grid.box(proposal, raw);
}

/// Reads the proposals of a YOLO or RT-DETR model's first output.
class ProposalReader {
 public:
  ProposalReader(const Prediction& prediction, Size input, const YoloLayout& layout)
      : numbers_(prediction.host(prediction.arrays().front().name)),
        input_(input),
        layout_(layout) {}

  [[nodiscard]] std::vector<Candidate> above(double threshold) const {
    const bool has_first_score = layout_.has_class_field || layout_.first_score == 5;
    std::vector<Candidate> found;
    for (std::size_t i = 0; i < layout_.proposals; ++i) {
      double score = has_first_score ? field(i, 4) : 1;
      if (!(score >= threshold)) continue;
      const int class_id = layout_.has_class_field ? stated_class(i) : best_class(i);
      if (!layout_.has_class_field) score *= field(i, layout_.first_score + class_id);
      if (!(score >= threshold)) continue;
      require_probability(score);
      Candidate& candidate = found.emplace_back(shape(i));
      candidate.box.score = static_cast<float>(score);
      candidate.box.class_id = class_id;
      candidate.proposal = i;
    }
    if (layout_.decoder == Decoder::yolov10) require_pixels(found);
    return found;
  }

 private:
  [[nodiscard]] double field(std::size_t proposal, std::size_t which) const {
    return numbers_[layout_.index(proposal, which)];
  }

  [[nodiscard]] int stated_class(std::size_t proposal) const {
    const double id = field(proposal, 5);
    if (id >= 0 && id < 1e9 && id == std::floor(id)) return static_cast<int>(id);
    throw InputError(fmt::format(
        "the model gives {:g} as a class, so its output is not what the decoder reads. Use infer "
        "for its raw outputs.",
        id));
  }

  [[nodiscard]] int best_class(std::size_t proposal) const {
    const auto score = [&](int id) { return field(proposal, layout_.first_score + id); };
    int best = 0;
    for (int id = 1; id < layout_.classes; ++id) {
      if (score(id) > score(best)) best = id;
    }
    return best;
  }

  [[nodiscard]] Candidate shape(std::size_t i) const {
    const std::array raw{field(i, 0), field(i, 1), field(i, 2), field(i, 3)};
    if (layout_.decoder == Decoder::yolox) return {yolox_box(i, input_, raw)};
    if (layout_.decoder == Decoder::rtdetr) {
      return {box_around(raw[0] * input_.width, raw[1] * input_.height, raw[2] * input_.width,
                         raw[3] * input_.height)};
    }
    const Box upright = box_around(raw[0], raw[1], raw[2], raw[3]);
    if (layout_.parts.is_oriented) {
      const Outline outline(upright, field(i, layout_.fields - 1));
      return {outline.bounds(), outline};
    }
    if (layout_.decoder != Decoder::yolov10) return {upright};
    const auto at = [&](std::size_t which) { return static_cast<float>(raw[which]); };
    return {{at(0), at(1), at(2), at(3)}};
  }

  static void require_probability(double score) {
    if (score <= 1.001) return;  // Half floats may round up.
    throw InputError(
        fmt::format("the model gives a score of {:g}, and no score is above 1. If key points or "
                    "masks follow the "
                    "scores, set classes=. Otherwise use infer for its raw outputs.",
                    score));
  }

  static void require_pixels(const std::vector<Candidate>& found) {
    const auto is_fraction = [](const Candidate& candidate) {
      const Box& box = candidate.box;
      return std::min({box.x1, box.y1, box.x2, box.y2}) > 0 &&
             std::max({box.x1, box.y1, box.x2, box.y2}) <= 1;
    };
    if (found.empty() || !std::all_of(found.begin(), found.end(), is_fraction)) return;
    throw InputError(
        "the model's boxes are fractions of the image, and not pixels. If it is an RT-DETR, say "
        "decoder=rtdetr.");
  }

  ArrayView numbers_;
  Size input_;
  YoloLayout layout_;
};

void require_within(const char* option, double value, double low, double high) {
  if (value >= low && value <= high) return;
  throw InputError(fmt::format("detect takes {} from {} to {}, not {}.", option, low, high, value));
}

}  // namespace

DetectOptions settled(DetectOptions options, const std::vector<ArraySpec>& arrays, Size input,
                      const ModelMetadata& metadata) {
  require_within("a threshold", options.threshold.value_or(0), 0, 1);
  require_within("an overlap", options.overlap, 0, 1);
  require_within("a limit", options.limit, 1, max_candidates);
  if (options.decoder <= Decoder::yunet && is_yunet(arrays, input)) {
    options.decoder = Decoder::yunet;
  } else if (options.decoder == Decoder::yunet) {
    throw InputError(
        "the model lacks YuNet's outputs, such as cls_8, obj_8 and bbox_8. Leave decoder= out.");
  } else {
    options.decoder = yolo_layout(arrays, input, options, metadata).decoder;
  }
  options.threshold = options.threshold.value_or(options.decoder == Decoder::yunet ? 0.5 : 0.25);
  return options;
}

std::vector<Candidate> candidates(const Prediction& prediction, Size input,
                                  const DetectOptions& options, const ModelMetadata& metadata) {
  if (options.decoder == Decoder::yunet)
    return yunet_candidates(prediction, input, *options.threshold);
  const YoloLayout layout = yolo_layout(prediction.arrays(), input, options, metadata);
  return ProposalReader(prediction, input, layout).above(*options.threshold);
}

}  // namespace cugrab::detail
