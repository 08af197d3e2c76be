#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

enum class SampleType { u8, u16, f32 };

/// Rescales the full range, which for floats is 0 to 1. Mono, Bayer, RGB or float to the same kind
/// of image, except that Bayer becomes Mono32f.
class Convert : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  Convert(const Device& device, const ImageSpec& in, SampleType type);
};

inline void convert(const InputImage& in, const OutputImage& out, SampleType type,
                    OptionalStream stream = {}) {
  detail::run_once<Convert>(in, out, stream, type);
}

}  // namespace cugrab
