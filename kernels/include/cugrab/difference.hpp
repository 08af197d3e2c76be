#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Gives the absolute difference between each sample and the same sample of a reference image.
///
/// - Input: Mono, Bayer or RGB
/// - Output: the input's size and format
/// - Limits: `reference` has the input's width, channels and depth. It has the input's height, or
///   one row that serves every row.
///
/// This operation has no function for single calls, because it copies the reference to the device.
/// Destroying the operation's last copy waits for the streams that use that copy.
class Difference : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  /// `reference` is a view from `host()`. The operation does not keep it.
  Difference(const Device& device, const ImageSpec& in, const ImageView& reference);
};

}  // namespace cugrab
