#pragma once

#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/resize.hpp"
#include "cugrab/to_tensor.hpp"
#include "plan/flow.hpp"

namespace cugrab::detail {

/// The way from places in one image to those in an image that it was made from.
struct WayBack {
  struct Line {
    double scale = 1;
    double shift = 0;
  };

  Line across;
  Line down;
  Size bounds;
};

/// Through the crops, flips and changes of size between two of a flow's images.
[[nodiscard]] WayBack way_back(const Flow& flow, std::size_t from, std::size_t to);

/// All that turns a `detect` stage's prediction into boxes.
struct Detection {
  DetectOptions options;
  Size input;
  WayBack to_picture;
  WayBack to_frame;
};

/// How a picture is made into a model's input.
struct Preparation {
  ResizeOptions resize;
  TensorOptions tensor;
};

/// As the decoder's models are trained, and without one, stretched and from 0 to 1.
[[nodiscard]] Preparation preparation(const TensorSpec& input,
                                      const std::optional<DetectOptions>& detect,
                                      PixelFormat picture);

}  // namespace cugrab::detail
