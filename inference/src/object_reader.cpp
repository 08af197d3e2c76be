#include "cugrab/internal/object_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "mask_logits.hpp"
#include "yolo_layout.hpp"

namespace cugrab::detail {
namespace {

OrientedBox oriented_box(const Outline& outline, const PointMapping& to_image) {
  OrientedBox box;
  for (std::size_t i = 0; i < box.corners.size(); ++i) {
    const auto [x, y] = to_image(outline.corners[i].x, outline.corners[i].y);
    box.corners[i] = {static_cast<float>(x), static_cast<float>(y)};
    box.x += box.corners[i][0] / 4;
    box.y += box.corners[i][1] / 4;
  }
  // Opposite sides differ in a perspective, so this takes their mean.
  const auto side = [&](std::size_t to, std::size_t opposite, std::size_t axis) {
    const auto& at = box.corners;
    return (at[to][axis] - at[0][axis] + at[2][axis] - at[opposite][axis]) / 2;
  };
  box.width = std::hypot(side(1, 3, 0), side(1, 3, 1));
  box.height = std::hypot(side(3, 1, 0), side(3, 1, 1));
  const double degrees = std::atan2(side(1, 3, 1), side(1, 3, 0)) * 180 / M_PI;
  const double folded = std::remainder(degrees, 180);
  // Rounding errors must not turn an upright box from 90 degrees to -90.
  box.angle = static_cast<float>(folded < -89.999 ? 90 : folded);
  return box;
}

/// Returns the pixels that the box touches, in an image of `size`.
Rect touched_pixels(const Box& box, Size size) {
  const auto within = [](float place, int side) {
    return static_cast<int>(std::clamp(place, 0.0F, static_cast<float>(side)));
  };
  const int left = within(std::floor(box.x1), size.width);
  const int top = within(std::floor(box.y1), size.height);
  return {left, top, within(std::ceil(box.x2), size.width) - left,
          within(std::ceil(box.y2), size.height) - top};
}

}  // namespace

ObjectParts object_parts(const std::vector<ArraySpec>& arrays, Size input,
                         const DetectOptions& options, const ModelMetadata& metadata) {
  ObjectParts parts;
  if (options.decoder != Decoder::yunet)
    parts = yolo_layout(arrays, input, options, metadata).parts;
  parts.has_labels = !metadata.names.empty();
  return parts;
}

std::optional<std::string> missing_parts(const std::vector<ArraySpec>& arrays, Size input,
                                         const DetectOptions& options,
                                         const ModelMetadata& metadata) {
  const ObjectParts parts = object_parts(arrays, input, options, metadata);
  if (metadata.task == "pose" && parts.key_points == 0) {
    return fmt::format(
        "detect gives no key points, because the model has no kpt_shape of 2 or 3 values a point "
        "that fits its output, {}.",
        to_string(arrays.front()));
  }
  if (metadata.task == "segment" && parts.mask_weights == 0) {
    return fmt::format(
        "detect gives no masks, because the model has no second output of prototype masks that "
        "fits its first output, {}.",
        to_string(arrays.front()));
  }
  return std::nullopt;
}

PointMapping reversed(const PointMapping& mapping) {
  // The adjugate serves as the inverse, because the division by the third row cancels any factor.
  const std::array rows{mapping.x, mapping.y, mapping.w};
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    const auto& a = rows[(row + 1) % 3];
    const auto& b = rows[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
  };
  const auto row = [&](std::size_t i) {
    return std::array{cofactor(0, i), cofactor(1, i), cofactor(2, i)};
  };
  return {row(0), row(1), row(2)};
}

ObjectReader::ObjectReader(const Prediction& prediction, Size input, const DetectOptions& options)
    : prediction_(prediction),
      metadata_(metadata_of(prediction)),
      input_(input),
      proposals_(prediction.host(prediction.arrays().front().name)) {
  const DetectOptions rules = settled(options, prediction.arrays(), input, metadata_);
  if (rules.decoder == Decoder::yunet) return;
  const YoloLayout layout = yolo_layout(prediction.arrays(), input, rules, metadata_);
  parts_ = layout.parts;
  proposal_step_ = layout.index(1, 0);
  field_step_ = layout.index(0, 1);
}

double ObjectReader::field(const Candidate& candidate, std::size_t which) const {
  return proposals_[candidate.proposal * proposal_step_ + which * field_step_];
}

DetectedObject ObjectReader::object(const Candidate& candidate, const Box& box,
                                    const PointMapping& to_image) const {
  DetectedObject object{box};
  const auto name = metadata_.names.find(box.class_id);
  if (name != metadata_.names.end()) object.label = name->second;
  if (candidate.outline) object.oriented = oriented_box(*candidate.outline, to_image);
  for (std::size_t i = 0; i < parts_.key_points; ++i) {
    const std::size_t first = parts_.first_key_point + i * (parts_.has_key_point_scores ? 3 : 2);
    const auto [x, y] = to_image(field(candidate, first), field(candidate, first + 1));
    KeyPoint point{static_cast<float>(x), static_cast<float>(y)};
    if (parts_.has_key_point_scores) point.score = static_cast<float>(field(candidate, first + 2));
    object.keypoints.push_back(point);
  }
  return object;
}

std::optional<Mask> ObjectReader::mask(const Candidate& candidate, const Box& seen,
                                       const PointMapping& to_image, const Box& box,
                                       Size size) const {
  if (parts_.mask_weights == 0) return std::nullopt;
  std::vector<float> weights(parts_.mask_weights);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] = static_cast<float>(field(candidate, parts_.first_mask_weight + i));
  }
  const Box& whole = candidate.box;
  const MaskLogits logits(prediction_.host(prediction_.arrays()[1].name), weights, input_,
                          {std::max(whole.x1, seen.x1), std::max(whole.y1, seen.y1),
                           std::min(whole.x2, seen.x2), std::min(whole.y2, seen.y2)});
  return logits.thresholded(touched_pixels(box, size), reversed(to_image));
}

}  // namespace cugrab::detail
