#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class MorphologyKind {
  erode,   ///< Each sample becomes the minimum under the structuring element.
  dilate,  ///< Each sample becomes the maximum under the structuring element.
  open,    ///< This erodes and then dilates, which removes small bright details.
  close,   ///< This dilates and then erodes, which fills small dark gaps.
};

enum class MorphologyShape { rect, ellipse };

struct MorphologyOptions {
  MorphologyKind kind = MorphologyKind::erode;
  int size = 3;  ///< This is the structuring element's width and height.
  MorphologyShape shape = MorphologyShape::rect;
};

/// Erodes, dilates, opens or closes an image, with OpenCV's structuring elements and results.
///
/// - Input: Mono or RGB
/// - Output: the input's size and format
/// - Limits: `size` is odd and from 1 to 31.
class Morphology : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Morphology(const Device& device, const ImageSpec& in, const MorphologyOptions& options);
};

inline void morphology(const InputImage& in, const OutputImage& out,
                       const MorphologyOptions& options, OptionalStream stream = {}) {
  detail::run_once<Morphology>(in, out, stream, options);
}

}  // namespace cugrab
