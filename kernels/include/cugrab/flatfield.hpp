#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// Applies a flat-field correction: (sample - dark) * mean / (flat - dark). The mean is taken of
/// flat - dark over the samples of the same colour, so the white balance stays. Where the flat
/// image is no brighter than the dark image, only the dark value is subtracted.
///
/// - Input: Mono, Bayer or RGB
/// - Output: the input's size and format
/// - Limits: `dark` and `flat` have the input's width and channels, and values that fit its depth.
///   Each has the input's height, or one row that serves every row. `flat` is brighter than `dark`
///   somewhere.
///
/// This operation has no function for single calls, because it prepares a table. Destroying the
/// operation's last copy waits for the streams that use the table.
class Flatfield : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  /// `dark` and `flat` are views from `host()`. The operation does not keep them.
  Flatfield(const Device& device, const ImageSpec& in, const ImageView& dark,
            const ImageView& flat);
  /// Takes the dark image to be 0.
  Flatfield(const Device& device, const ImageSpec& in, const ImageView& flat);
};

}  // namespace cugrab
