#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/detail/prepared.hpp"
#include "cugrab/internal/decoders.hpp"
#include "cugrab/objects.hpp"

namespace cugrab::detail {

/// Says what a model gives for each box, and where in a proposal those fields start.
struct ObjectParts {
  bool has_labels = false;
  bool is_oriented = false;
  std::size_t mask_weights = 0;  ///< A mask is a weighted sum of this many prototype masks.
  std::size_t first_mask_weight = 0;
  std::size_t key_points = 0;
  bool has_key_point_scores = false;
  std::size_t first_key_point = 0;
};

/// `options` must come from `settled`.
[[nodiscard]] ObjectParts object_parts(const std::vector<ArraySpec>& arrays, Size input,
                                       const DetectOptions& options, const ModelMetadata& metadata);

/// Returns a warning if the model's task promises key points or masks that cannot be read.
[[nodiscard]] std::optional<std::string> missing_parts(const std::vector<ArraySpec>& arrays,
                                                       Size input, const DetectOptions& options,
                                                       const ModelMetadata& metadata);

/// Reads what a prediction holds besides its boxes. The prediction must outlive the reader. Each
/// `to_image` maps the model's input to the image in whose pixels the result is wanted.
class ObjectReader {
 public:
  ObjectReader(const Prediction& prediction, Size input, const DetectOptions& options);

  /// Returns the object with all but its mask. `box` is the candidate's box in the image.
  [[nodiscard]] DetectedObject object(const Candidate& candidate, const Box& box,
                                      const PointMapping& to_image) const;

  /// Returns the mask, if the model has masks. It covers the pixels of `box`, which is in an image
  /// of `size`. Only the part `seen` of the model's input shows the picture, and not a border.
  [[nodiscard]] std::optional<Mask> mask(const Candidate& candidate, const Box& seen,
                                         const PointMapping& to_image, const Box& box,
                                         Size size) const;

 private:
  [[nodiscard]] double field(const Candidate& candidate, std::size_t which) const;

  const Prediction& prediction_;
  const ModelMetadata& metadata_;
  Size input_;
  ArrayView proposals_;
  ObjectParts parts_;
  std::size_t proposal_step_ = 0;
  std::size_t field_step_ = 0;
};

/// Returns the mapping that undoes `mapping`.
[[nodiscard]] PointMapping reversed(const PointMapping& mapping);

/// A part of a picture, scaled to `size` for display.
struct ScaledPart {
  Rect part;
  Size size;
};

/// These decode a `detect` stage's prediction. The first returns the objects in the frame's pixels,
/// and the second in the pixels of the stage's input.
[[nodiscard]] std::vector<DetectedObject> objects_in_frame(const Prediction& prediction);
[[nodiscard]] std::vector<DetectedObject> objects_in_picture(const Prediction& prediction);
/// Returns the `most` best objects in the picture, with their masks in the pixels of `shown`.
[[nodiscard]] std::vector<DetectedObject> objects_for_display(const Prediction& prediction,
                                                              const ScaledPart& shown,
                                                              std::size_t most);
/// Says what each object of a `detect` stage has, also if the stage has found none.
[[nodiscard]] ObjectParts object_parts(const Prediction& prediction);

}  // namespace cugrab::detail
