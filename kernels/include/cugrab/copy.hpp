#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// The same pixels, in any format. Pitches and memory kinds may differ.
class Copy : public Operation {
 public:
  static constexpr Takes takes = Takes::anything;

  Copy(const Device& device, const ImageSpec& in);
};

inline void copy(const InputImage& in, const OutputImage& out, OptionalStream stream = {}) {
  detail::run_once<Copy>(in, out, stream);
}

/// A copy of a part, under the rules of `ImageView::crop`, which copies nothing.
class Crop : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  Crop(const Device& device, const ImageSpec& in, const Rect& part);
};

inline void crop(const InputImage& in, const OutputImage& out, const Rect& part,
                 OptionalStream stream = {}) {
  detail::run_once<Crop>(in, out, stream, part);
}

}  // namespace cugrab
