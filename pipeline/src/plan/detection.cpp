#include "plan/detection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/object_reader.hpp"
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

/// Maps a box back, and clips it to the image. Returns nothing if it lies wholly outside.
std::optional<Box> transformed(Box box, const BoxTransform& transform) {
  const auto clip = [](int bound, float& low, float& high) {
    low = std::clamp(low, 0.0F, static_cast<float>(bound));
    high = std::clamp(high, 0.0F, static_cast<float>(bound));
    return low < high;
  };
  for (const auto& step : transform.steps) {
    const Box moved = step(box);
    box = {std::min(moved.x1, moved.x2),
           std::min(moved.y1, moved.y2),
           std::max(moved.x1, moved.x2),
           std::max(moved.y1, moved.y2),
           box.score,
           box.class_id};
  }
  const bool is_inside =
      clip(transform.bounds.width, box.x1, box.x2) && clip(transform.bounds.height, box.y1, box.y2);
  return is_inside ? std::optional(box) : std::nullopt;
}

const Detection& detection_of(const Prediction& prediction) {
  const auto& detection = Internals::state(prediction).detection;
  if (!detection) throw InputError("no detect stage has run into those results.");
  return *detection;
}

Box box_around_all(Size size) {
  return {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
}

/// `onward` leads from the stage's input to the image in whose pixels the objects are wanted. The
/// masks are in the pixels of `shown`, which is a part of that image.
std::vector<DetectedObject> objects_in(const Prediction& prediction, const BoxTransform& onward,
                                       const ScaledPart& shown, std::size_t most) {
  const Detection& detection = detection_of(prediction);
  const BoxTransform& to_picture = detection.to_picture;
  const PointMapping to_image = onward.points.after(to_picture.points);
  const auto& [x, y, width, height] = shown.part;
  const PointMapping to_shown =
      plain_stretch(shown.size, {width, height}).after({{1, 0, -1.0 * x}, {0, 1, -1.0 * y}});
  const Box unpadded = mapped(box_around_all(to_picture.bounds), reversed(to_picture.points));

  const ObjectReader reader(prediction, detection.input, detection.options);
  std::vector<DetectedObject> objects;
  for (const Candidate& found : kept_candidates(prediction, detection.input, detection.options)) {
    std::optional<Box> box = transformed(found.box, to_picture);
    if (box) box = transformed(*box, onward);
    if (!box) continue;
    objects.push_back(reader.object(found, *box, to_image));
    objects.back().mask =
        reader.mask(found, unpadded, to_shown.after(to_image), mapped(*box, to_shown), shown.size);
    if (objects.size() == most) break;
  }
  return objects;
}

std::vector<DetectedObject> objects_in(const Prediction& prediction, const BoxTransform& onward) {
  const Size size = onward.bounds;
  return objects_in(prediction, onward, {{0, 0, size.width, size.height}, size}, max_candidates);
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
    const PointMapping to_input = mapping_of(resolved, index, "detect's boxes", transform.warnings);
    transform.points = to_input.after(transform.points);
    if (value.user && value.user->box_on_input) {
      transform.steps.push_back(value.user->box_on_input);
    } else {
      transform.steps.emplace_back([to_input](const Box& box) { return mapped(box, to_input); });
    }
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

std::vector<Box> boxes_in_frame(const Prediction& prediction) {
  const Detection& detection = detection_of(prediction);
  std::vector<Box> boxes;
  for (const Box& found : decode_boxes(prediction, detection.input, detection.options)) {
    std::optional<Box> box = transformed(found, detection.to_picture);
    if (box) box = transformed(*box, detection.to_frame);
    if (box) boxes.push_back(*box);
  }
  return boxes;
}

std::vector<DetectedObject> objects_in_frame(const Prediction& prediction) {
  return objects_in(prediction, detection_of(prediction).to_frame);
}

std::vector<DetectedObject> objects_in_picture(const Prediction& prediction) {
  return objects_in(prediction, {{}, detection_of(prediction).to_picture.bounds});
}

std::vector<DetectedObject> objects_for_display(const Prediction& prediction,
                                                const ScaledPart& shown, std::size_t most) {
  return objects_in(prediction, {{}, detection_of(prediction).to_picture.bounds}, shown, most);
}

ObjectParts object_parts(const Prediction& prediction) {
  const Detection& detection = detection_of(prediction);
  return object_parts(prediction.arrays(), detection.input, detection.options,
                      metadata_of(prediction));
}

}  // namespace cugrab::detail
