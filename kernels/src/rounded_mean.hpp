#pragma once

#include "pixel/plane.hpp"

namespace cugrab::detail {

/// Divides a sum by a count of at least 2 and rounds it to nearest, with one multiplication. That
/// is exact while the sum and half the count add up to less than 2^31.
class RoundedMean {
 public:
  explicit RoundedMean(unsigned count) {
    while (2U << shift_ < count) ++shift_;
    factor_ = static_cast<std::uint32_t>(((std::uint64_t{1} << (32 + shift_)) + count - 1) / count);
    half_ = std::uint64_t{count / 2} * factor_;
  }

  CUGRAB_HOST_DEVICE std::uint32_t operator()(std::uint32_t sum) const {
    return static_cast<std::uint32_t>((std::uint64_t{sum} * factor_ + half_) >> 32U) >> shift_;
  }

 private:
  std::uint64_t half_ = 0;
  std::uint32_t factor_ = 0;
  unsigned shift_ = 0;
};

}  // namespace cugrab::detail
