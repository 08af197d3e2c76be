#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// BGR8, RGBa8, BGRa8, YUV422 (full-range BT.601) or Mono to RGB of the same depth. RGB is copied.
class Rgb : public Operation {
 public:
  static constexpr Takes takes = Takes::colour;

  Rgb(const Device& device, const ImageSpec& in);
};

inline void rgb(const InputImage& in, const OutputImage& out, OptionalStream stream = {}) {
  detail::run_once<Rgb>(in, out, stream);
}

}  // namespace cugrab
