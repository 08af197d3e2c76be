#include "plan/detection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/prediction_state.hpp"

namespace cugrab::detail {
namespace {

Box mapped(const Box& box, const PointMapping& to_input) {
  // A mapping that turns the image moves each corner differently, so all four corners count.
  const auto extent = [&](std::size_t axis) {
    const auto along = [&](float x, float y) { return static_cast<float>(to_input(x, y)[axis]); };
    return std::minmax({along(box.x1, box.y1), along(box.x2, box.y1), along(box.x1, box.y2),
                        along(box.x2, box.y2)});
  };
  const auto [left, right] = extent(0);
  const auto [top, bottom] = extent(1);
  return {left, top, right, bottom};
}

/// Returns the mapping that is assumed for a stage that states no mapping.
PointMapping plain_stretch(Size in, Size out) {
  return {{static_cast<double>(in.width) / out.width, 0, 0},
          {0, static_cast<double>(in.height) / out.height, 0}};
}

/// Maps the boxes back, and clips them to the image. A box that lies wholly outside is left out.
std::vector<Box> transformed(const std::vector<Box>& boxes, const BoxTransform& transform) {
  const auto clip = [](int bound, float& low, float& high) {
    low = std::clamp(low, 0.0F, static_cast<float>(bound));
    high = std::clamp(high, 0.0F, static_cast<float>(bound));
    return low < high;
  };
  std::vector<Box> inside;
  for (const Box& found : boxes) {
    Box box = found;
    for (const auto& step : transform.steps) {
      const Box moved = step(box);
      box = {std::min(moved.x1, moved.x2),
             std::min(moved.y1, moved.y2),
             std::max(moved.x1, moved.x2),
             std::max(moved.y1, moved.y2),
             found.score,
             found.class_id};
    }
    if (clip(transform.bounds.width, box.x1, box.x2) &&
        clip(transform.bounds.height, box.y1, box.y2)) {
      inside.push_back(box);
    }
  }
  return inside;
}

/// Returns the affine mapping that moves three corners of the result as the user's function does.
PointMapping probed(const std::function<Box(const Box&)>& box_on_input, Size size) {
  const auto moved = [&](int x, int y) {
    const auto at_x = static_cast<float>(x);
    const auto at_y = static_cast<float>(y);
    const Box box = box_on_input({at_x - 1, at_y - 1, at_x + 1, at_y + 1});
    return std::array<double, 2>{(box.x1 + box.x2) / 2, (box.y1 + box.y2) / 2};
  };
  const auto factors = [&](std::size_t axis) {
    const double origin = moved(0, 0)[axis];
    return std::array{(moved(size.width, 0)[axis] - origin) / size.width,
                      (moved(0, size.height)[axis] - origin) / size.height, origin};
  };
  return {factors(0), factors(1)};
}

/// Returns a stage's mapping. If the stage states none, this adds a warning about `subject`.
PointMapping mapping_of(const ResolvedGraph& resolved, std::size_t index, std::string_view subject,
                        std::vector<std::string>& warnings) {
  const Value& value = resolved.values[index];
  if (value.kernel.to_input) return *value.kernel.to_input;
  if (value.user && value.user->box_on_input) {
    return probed(value.user->box_on_input, value.image().size);
  }
  warnings.push_back(
      value.user
          ? fmt::format("{} assume that {} at most stretches the image. Give that kernel a "
                        "box_on_input.",
                        subject, value.name)
          : fmt::format("{0} are not mapped back through {1}, so they fit the result of {1} and "
                        "not the camera's image.",
                        subject, value.name));
  return plain_stretch(resolved.input_of(index).size, value.image().size);
}

}  // namespace

BoxTransform box_transform(const ResolvedGraph& resolved, std::size_t from, std::size_t to) {
  BoxTransform transform{{}, resolved.values[to].image().size};
  for (std::size_t index = from; index > to; index = resolved.values[index].source) {
    const Value& value = resolved.values[index];
    if (value.user && value.user->box_on_input) {
      transform.steps.push_back(value.user->box_on_input);
      continue;
    }
    const PointMapping to_input = mapping_of(resolved, index, "detect's boxes", transform.warnings);
    transform.steps.emplace_back([to_input](const Box& box) { return mapped(box, to_input); });
  }
  return transform;
}

FrameTrace trace_to_frame(const ResolvedGraph& resolved, std::size_t from, std::string_view stage,
                          std::vector<std::string>& warnings) {
  const std::string subject = fmt::format("the positions from {}", stage);
  FrameTrace trace{{}, resolved.values[ResolvedGraph::frame].image().size};
  for (std::size_t i = from; i != ResolvedGraph::frame; i = resolved.values[i].source) {
    trace.to_frame = mapping_of(resolved, i, subject, warnings).after(trace.to_frame);
  }
  return trace;
}

Preprocessing preprocessing_for(const TensorSpec& input, const std::optional<DetectOptions>& detect,
                                PixelFormat picture) {
  Preprocessing steps{{input.size}, {input.layout, input.type}};
  if (!detect) return steps;
  const Decoder decoder = detect->decoder;
  const int maximum = max_sample(picture);
  const bool takes_bytes = decoder == Decoder::yunet || decoder == Decoder::yolox;
  steps.resize.fit = takes_bytes ? Fit::corner : Fit::letterbox;
  if (decoder == Decoder::rtdetr) steps.resize.fit = Fit::stretch;
  steps.resize.enlarge = decoder != Decoder::yunet;
  steps.resize.fill = decoder == Decoder::yunet ? 0 : (114 * maximum + 127) / 255;
  if (takes_bytes) {
    steps.tensor.order = input.channels == 3 ? ChannelOrder::bgr : ChannelOrder::rgb;
    steps.tensor.scale = 255.0 / maximum;
  }
  return steps;
}

std::vector<Box> boxes_in_picture(const Prediction& prediction) {
  const auto& detection = Internals::state(prediction).detection;
  if (!detection) throw InputError("no detect stage has run into those results.");
  return transformed(decode_boxes(prediction, detection->input, detection->options),
                     detection->to_picture);
}

std::vector<Box> boxes_in_frame(const Prediction& prediction) {
  const std::vector<Box> boxes = boxes_in_picture(prediction);
  return transformed(boxes, Internals::state(prediction).detection->to_frame);
}

}  // namespace cugrab::detail
