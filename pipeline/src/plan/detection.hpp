#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/resize.hpp"
#include "cugrab/to_tensor.hpp"
#include "plan/resolved_graph.hpp"

namespace cugrab::detail {

/// Moves boxes from one image to an image that it was made from.
struct BoxTransform {
  std::vector<std::function<Box(const Box&)>> steps;
  Size bounds;
  /// These name the stages on the way whose geometry is not known.
  std::vector<std::string> warnings{};
  /// This moves points as `steps` move boxes.
  PointMapping points{};
};

/// Collects the mappings of the stages that lead from the image `to` to the later image `from`.
[[nodiscard]] BoxTransform box_transform(const ResolvedGraph& resolved, std::size_t from,
                                         std::size_t to);

/// Joins the mappings from the image `from` back to the frame, for a `stage` that reports
/// positions. It adds a warning for each stage on the way whose geometry is not known.
[[nodiscard]] FrameTrace trace_to_frame(const ResolvedGraph& resolved, std::size_t from,
                                        std::string_view stage, std::vector<std::string>& warnings);

/// Holds everything that turns a `detect` stage's prediction into boxes.
struct Detection {
  DetectOptions options;
  Size input;
  BoxTransform to_picture;
  BoxTransform to_frame;
};

/// Says how a picture is made into a model's input.
struct Preprocessing {
  ResizeOptions resize;
  TensorOptions tensor;
};

/// Returns the preprocessing that the decoder expects. Without a decoder, it stretches the picture
/// and scales it to the range 0 to 1.
[[nodiscard]] Preprocessing preprocessing_for(const TensorSpec& input,
                                              const std::optional<DetectOptions>& detect,
                                              PixelFormat picture);

}  // namespace cugrab::detail
