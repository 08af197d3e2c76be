#pragma once

#include "plane.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

// The last step of a linear filter, which rounds a sum that is held in a word.
namespace cugrab::detail {

struct OneLane {
  int maximum;

  /// Of a sum that is not negative.
  template <unsigned divisor>
  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint32_t mean(std::uint32_t sum) const {
    return (sum + divisor / 2) / divisor;
  }

  /// Of a sum that may be out of range on either side.
  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint32_t sixteenth(std::uint32_t sum) const {
    return static_cast<std::uint32_t>(clamp(static_cast<int>(sum + 8) >> 4, 0, maximum));
  }
};

#ifdef __CUDACC__

/// Two sums of 8-bit samples, in 16 bits each. A result is the low byte of each half.
struct TwoLanes {
  static constexpr std::uint32_t both = 0x00010001;

  template <unsigned divisor>
  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint32_t mean(std::uint32_t sum) const {
    sum += divisor / 2 * both;
    if constexpr ((divisor & (divisor - 1)) == 0) {
      return sum / divisor;
    } else {
      return (sum & 0xFFFF) / divisor | (sum >> 16) / divisor << 16;
    }
  }

  /// Each sum is from -4096 to 16383. Raised by 4096, it borrows nothing from its neighbour, and
  /// the raise ends up beyond the low byte.
  [[nodiscard]] static CUGRAB_HOST_DEVICE std::uint32_t sixteenth(std::uint32_t sum) {
    return limit(sum + (4096 + 8) * both, 4096 * both, 8191 * both) >> 4;
  }

 private:
  static CUGRAB_HOST_DEVICE std::uint32_t limit(std::uint32_t pair,
                                                [[maybe_unused]] std::uint32_t low,
                                                [[maybe_unused]] std::uint32_t high) {
#if __CUDA_ARCH__ >= 800
    // Positive half floats are ordered as their bits are, and have a paired minimum and maximum.
    const auto halves = [](std::uint32_t bits) {
      __half2 both_halves;
      memcpy(static_cast<void*>(&both_halves), &bits, sizeof bits);
      return both_halves;
    };
    const __half2 limited = __hmin2(__hmax2(halves(pair), halves(low)), halves(high));
    memcpy(&pair, static_cast<const void*>(&limited), sizeof pair);
#elif defined(__CUDA_ARCH__)
    pair = __vminu2(__vmaxu2(pair, low), high);
#endif
    return pair;
  }
};

#endif

}  // namespace cugrab::detail
