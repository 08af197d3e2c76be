#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class DemosaicMethod {
  malvar,    ///< Malvar, He and Cutler's 5x5 filter.
  bilinear,  ///< The mean of the nearest samples of each colour.
  best,      ///< Pekkucuksen and Altunbasak's edge-directed green, and colour differences.
};

struct DemosaicOptions {
  DemosaicMethod method = DemosaicMethod::malvar;
};

/// Unpacked Bayer of at least 2x2 to RGB of the same depth. Borders mirror about the edge pixel.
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
