#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Packed or big-endian samples to low-aligned 16-bit words, with their values unchanged: Mono12p
/// to Mono12, BayerRG10Packed to BayerRG10. Any other format with a name is copied.
class Unpack : public Operation {
 public:
  static constexpr Takes takes = Takes::anything;

  Unpack(const Device& device, const ImageSpec& in);
};

inline void unpack(const InputImage& in, const OutputImage& out, OptionalStream stream = {}) {
  detail::run_once<Unpack>(in, out, stream);
}

}  // namespace cugrab
