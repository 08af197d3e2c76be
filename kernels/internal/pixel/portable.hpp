#pragma once

// This folder holds each pixel's arithmetic, once. The C++ compiler and nvcc build the single
// operations from it, and NVRTC the fused kernels. NVRTC has no standard library, so nothing here
// may include more than this folder, or use more of `std` than this file declares.

#ifdef __CUDACC_RTC__
namespace std {
using int16_t = short;
using int32_t = int;
using int64_t = long;
using ptrdiff_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using uintptr_t = unsigned long;

template <bool first, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool first, class A, class B>
using conditional_t = typename conditional<first, A, B>::type;

template <class A, class B>
constexpr bool is_same_v = false;
template <class A>
constexpr bool is_same_v<A, A> = true;
}  // namespace std
#else
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#endif

#ifdef __CUDACC__
#define CUGRAB_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CUGRAB_HOST_DEVICE inline
#endif

#ifdef __CUDA_ARCH__
#define CUGRAB_UNROLL _Pragma("unroll")
#define CUGRAB_KEEP_LOOP _Pragma("unroll 1")
#else
// gcc vectorizes a loop over pixels only if the loops inside it are gone by then. nvcc passes this
// pragma on to gcc, but would warn that it does not know it.
#ifdef __NVCC__
#pragma nv_diag_suppress 1675
#endif
#define CUGRAB_UNROLL _Pragma("GCC unroll 16")
#define CUGRAB_KEEP_LOOP
#endif
