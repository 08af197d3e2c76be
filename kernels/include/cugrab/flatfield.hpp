#pragma once

#include "cugrab/operation.hpp"

namespace cugrab {

/// (sample - dark) * mean / (flat - dark), where the mean is of flat - dark over the samples of
/// that colour, so the white balance stays. A sample whose flat is no brighter than its dark only
/// loses its dark. Mono, Bayer or RGB to the same.
///
/// It has no function for one-off calls, because it prepares a table. Destroying its last copy
/// waits for the streams that use that.
class Flatfield : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  /// `dark` and `flat` are views from `host()`, with the input's size and channels and values that
  /// fit its depth. They are not kept.
  Flatfield(const Device& device, const ImageSpec& in, const ImageView& dark,
            const ImageView& flat);
};

}  // namespace cugrab
