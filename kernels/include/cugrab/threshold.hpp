#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

struct FixedThreshold {
  int value = 0;  ///< This is the level, from 0 to the format's maximum.
  bool invert = false;
};

/// Takes each image's level from its own histogram, by Otsu's method. A uniform image gets the
/// level 0.
struct OtsuThreshold {
  bool invert = false;
};

/// Takes each pixel's level from the rounded mean of the window around it, less the offset.
struct AdaptiveThreshold {
  int window = 31;  ///< This is the window's width and height. It is odd and from 3 to 181.
  int offset = 0;
  bool invert = false;
};

/// Makes a binary image. Samples above a level become the maximum, and the others become 0.
/// `invert` swaps the two.
///
/// - Input: Mono
/// - Output: the input's size and format
/// - Limits: `value` is from 0 to the format's maximum.
class Threshold : public Operation {
 public:
  static constexpr Takes takes = Takes::gray;

  Threshold(const Device& device, const ImageSpec& in, int value);
  Threshold(const Device& device, const ImageSpec& in, const FixedThreshold& options);
  Threshold(const Device& device, const ImageSpec& in, const OtsuThreshold& options);
  Threshold(const Device& device, const ImageSpec& in, const AdaptiveThreshold& options);
};

inline void threshold(const InputImage& in, const OutputImage& out, int value,
                      OptionalStream stream = {}) {
  detail::run_once<Threshold>(in, out, stream, value);
}

inline void threshold(const InputImage& in, const OutputImage& out, const FixedThreshold& options,
                      OptionalStream stream = {}) {
  detail::run_once<Threshold>(in, out, stream, options);
}

inline void threshold(const InputImage& in, const OutputImage& out, const OtsuThreshold& options,
                      OptionalStream stream = {}) {
  detail::run_once<Threshold>(in, out, stream, options);
}

inline void threshold(const InputImage& in, const OutputImage& out,
                      const AdaptiveThreshold& options, OptionalStream stream = {}) {
  detail::run_once<Threshold>(in, out, stream, options);
}

}  // namespace cugrab
