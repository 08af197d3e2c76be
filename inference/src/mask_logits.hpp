#pragma once

#include <vector>

#include "cugrab/detail/prepared.hpp"
#include "cugrab/objects.hpp"

namespace cugrab::detail {

/// One object's weighted sum of a model's prototype masks, which is positive on the object. The sum
/// is interpolated before it is thresholded, so a mask has smooth edges at any resolution.
class MaskLogits {
 public:
  /// `prototypes` is 1×K×H×W, and spans the model's `input`. Nothing outside `box`, which is in
  /// the input's pixels, belongs to the object.
  MaskLogits(const ArrayView& prototypes, const std::vector<float>& weights, Size input,
             const Box& box);

  /// Tests the centre of each pixel in `region`. `to_input` maps them to the model's input.
  [[nodiscard]] Mask thresholded(const Rect& region, const PointMapping& to_input) const;

 private:
  [[nodiscard]] bool covers(double x, double y) const;

  Box box_;
  double cells_per_x_;
  double cells_per_y_;
  /// The sums are kept for the cells around the box, with the grid's border replicated.
  Rect cells_;
  std::vector<float> sums_;
};

}  // namespace cugrab::detail
