#pragma once

#include <optional>

#include "prepare.hpp"

namespace cugrab::detail {

/// The sum of a larger window of 16-bit samples would not fit in 31 bits.
constexpr int max_box_size = 181;

/// Compares each sample with the mean around it.
struct LocalThreshold {
  int offset;
  int above;  ///< A sample becomes this if it exceeds the mean less the offset.
  int otherwise;

  CUGRAB_HOST_DEVICE int operator()(int sample, int mean) const {
    return sample > mean - offset ? above : otherwise;
  }
};

/// Prepares a kernel that gives the mean of each window, or thresholds by that mean. `size` is odd
/// and at least 3. Only a Mono image may have a size above 31.
[[nodiscard]] Prepared prepare_box_filter(PixelFormat format, int size,
                                          const std::optional<LocalThreshold>& threshold = {});

}  // namespace cugrab::detail
