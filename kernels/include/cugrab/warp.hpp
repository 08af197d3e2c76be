#pragma once

#include <array>
#include <optional>

#include "cugrab/operation.hpp"

namespace cugrab {

struct WarpOptions {
  /// This maps the input's pixels to the result's pixels, row by row, as in OpenCV's
  /// `warpPerspective`. For the matrix of `warpAffine`, leave the last row at 0, 0, 1.
  std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// This is the result's size. Without it, the result has the input's size.
  std::optional<Size> size{};
};

/// Applies an affine or a perspective transform, by bilinear interpolation. Everything outside the
/// input is black.
///
/// - Input: Mono or RGB
/// - Output: the input's format
/// - Limits: The matrix has an inverse, and none of its numbers exceeds 1e9.
class Warp : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Warp(const Device& device, const ImageSpec& in, const WarpOptions& options);
};

inline void warp(const InputImage& in, const OutputImage& out, const WarpOptions& options,
                 OptionalStream stream = {}) {
  detail::run_once<Warp>(in, out, stream, options);
}

}  // namespace cugrab
