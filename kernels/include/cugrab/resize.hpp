#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class Filter { bilinear, area, nearest };

enum class Fit {
  stretch,
  letterbox,  ///< Keeps the shape, and centres the picture.
  corner,     ///< Keeps the shape, with the picture at the top left.
};

struct ResizeOptions {
  Size size;
  Filter filter = Filter::bilinear;
  Fit fit = Fit::stretch;
  int fill = 0;  ///< Every sample around the picture.
  /// Without it, a picture that keeps its shape and fits already stays as large as it is.
  bool enlarge = true;
};

/// Where the picture lies in the result.
[[nodiscard]] Rect fitted(Size picture, const ResizeOptions& options);

/// With OpenCV's geometry. Mono or RGB to the same format.
class Resize : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Resize(const Device& device, const ImageSpec& in, const ResizeOptions& options);
};

inline void resize(const InputImage& in, const OutputImage& out, const ResizeOptions& options,
                   OptionalStream stream = {}) {
  detail::run_once<Resize>(in, out, stream, options);
}

}  // namespace cugrab
