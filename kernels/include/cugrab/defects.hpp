#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Replaces each defective pixel by the mean of the sound ones among its eight nearest of the same
/// colour. One that has none stays. Mono, Bayer or RGB to the same.
///
/// It has no function for one-off calls, because it prepares a table. Destroying its last copy
/// waits for the streams that use that.
class Defects : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  /// `map` is a view from `host()` of the input's size, which is black where a pixel is sound. It
  /// is not kept.
  Defects(const Device& device, const ImageSpec& in, const ImageView& map);
};

}  // namespace cugrab
