#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class DemosaicMethod {
  malvar,    ///< This is Malvar, He and Cutler's 5x5 filter.
  bilinear,  ///< This takes the mean of the nearest samples of each colour.
  /// This follows edges, and takes detail from another colour only as far as the two colours agree
  /// nearby. It suits both fine grey detail and saturated colours.
  best,
};

struct DemosaicOptions {
  DemosaicMethod method = DemosaicMethod::malvar;
};

/// Debayers an image. Borders mirror about the edge pixel, which keeps the Bayer pattern.
///
/// - Input: Bayer
/// - Output: RGB of the same size and depth
/// - Limits: The image has at least 2x2 pixels.
class Demosaic : public Operation {
 public:
  static constexpr Takes takes = Takes::unpacked;

  Demosaic(const Device& device, const ImageSpec& in, const DemosaicOptions& options = {});
};

inline void demosaic(const InputImage& in, const OutputImage& out,
                     const DemosaicOptions& options = {}, OptionalStream stream = {}) {
  detail::run_once<Demosaic>(in, out, stream, options);
}

inline void demosaic(const InputImage& in, const OutputImage& out, Stream& stream) {
  demosaic(in, out, {}, stream);
}

}  // namespace cugrab
