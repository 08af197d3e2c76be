#pragma once

#include "pixel/plane.hpp"

// An x86-64 build may assume only SSE2, which lacks most of the instructions that a compiler needs
// to vectorize loops over pixels. So each kernel's CPU code is compiled twice: for AVX2, and in a
// compact form for processors without it. Unoptimized builds and sanitizers gain nothing from that.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__) && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define CUGRAB_CHOOSES_AVX2
#endif

namespace cugrab::detail {

#ifdef CUGRAB_CHOOSES_AVX2

// Only the code that is inlined into these functions takes on their attributes.
template <class Kernel>
__attribute__((target("avx2,fma"), flatten)) void run_with_avx2(const Kernel& kernel,
                                                                const Planes& planes) {
  kernel.run_on_cpu(planes);
}

template <class Kernel>
__attribute__((cold, noinline, flatten)) void run_without_avx2(const Kernel& kernel,
                                                               const Planes& planes) {
  kernel.run_on_cpu(planes);
}

#endif

/// Calls a kernel's `run_on_cpu`, compiled for the vector instructions that this processor has.
template <class Kernel>
void dispatch_on_cpu(const Kernel& kernel, const Planes& planes) {
#ifdef CUGRAB_CHOOSES_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_with_avx2(kernel, planes);
  } else {
    run_without_avx2(kernel, planes);
  }
#else
  kernel.run_on_cpu(planes);
#endif
}

}  // namespace cugrab::detail
