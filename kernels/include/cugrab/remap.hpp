#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Says what lies outside an image.
enum class BorderMode { replicate, black };

/// Moves pixels by a table, with bilinear interpolation. A pixel whose position is NaN is black.
///
/// - Input: Mono or RGB
/// - Output: the input's format, and one pixel for each position
///
/// This operation has no function for single calls, because it prepares a table. Destroying the
/// operation's last copy waits for the streams that use the table.
class Remap : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  /// `positions` holds an x and a y in the input for each pixel of the result, row by row, like a
  /// continuous CV_32FC2 map of OpenCV. The operation does not keep it.
  Remap(const Device& device, const ImageSpec& in, const float* positions, Size size,
        BorderMode border = BorderMode::replicate);
};

}  // namespace cugrab
