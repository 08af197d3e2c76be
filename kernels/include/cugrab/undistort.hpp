#pragma once

#include "cugrab/lens.hpp"
#include "cugrab/operation.hpp"
#include "cugrab/remap.hpp"

namespace cugrab {

/// Removes lens distortion by bilinear interpolation, and applies the calibration's rectification
/// if it has one. In a pipeline, it follows a preceding crop.
///
/// - Input: Mono or RGB
/// - Output: the input's size and format
/// - Limits: If the calibration states a size, the input has that size. The focal lengths are at
///   least 0.001, and no number exceeds 1e9.
class Undistort : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Undistort(const Device& device, const ImageSpec& in, const Calibration& calibration,
            BorderMode border = BorderMode::replicate);
};

inline void undistort(const InputImage& in, const OutputImage& out, const Calibration& calibration,
                      OptionalStream stream = {}) {
  detail::run_once<Undistort>(in, out, stream, calibration);
}

inline void undistort(const InputImage& in, const OutputImage& out, const Calibration& calibration,
                      BorderMode border, OptionalStream stream = {}) {
  detail::run_once<Undistort>(in, out, stream, calibration, border);
}

}  // namespace cugrab
