#pragma once

#include <cuda_fp16.h>

#include "pixel/plane.hpp"

namespace cugrab::detail {

/// Two samples in the halves of a word, of which one instruction finds both minima or both maxima.
template <class Sample>
struct SamplePair {
  std::uint32_t bits;

  friend __device__ __forceinline__ SamplePair lesser(SamplePair a, SamplePair b) {
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
    // These GPUs pair only half floats, whose small positive values are ordered as their bits are.
    if constexpr (sizeof(Sample) == 1) return from(__hmin2(a.halves(), b.halves()));
#endif
    return {__vminu2(a.bits, b.bits)};
  }

  friend __device__ __forceinline__ SamplePair greater(SamplePair a, SamplePair b) {
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
    if constexpr (sizeof(Sample) == 1) return from(__hmax2(a.halves(), b.halves()));
#endif
    return {__vmaxu2(a.bits, b.bits)};
  }

  [[nodiscard]] __device__ __forceinline__ __half2 halves() const {
    __half2 pair;
    memcpy(static_cast<void*>(&pair), &bits, sizeof bits);
    return pair;
  }

  static __device__ __forceinline__ SamplePair from(const __half2& halves) {
    SamplePair pair{};
    memcpy(&pair.bits, static_cast<const void*>(&halves), sizeof pair.bits);
    return pair;
  }
};

}  // namespace cugrab::detail
