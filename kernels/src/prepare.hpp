#pragma once

#include <initializer_list>
#include <new>
#include <type_traits>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/job.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/stream_state.hpp"
#include "cugrab/operation.hpp"
#include "pixel/sampler.hpp"

// What an operation's source needs to check its arguments and to become an `Operation`. Those
// sources are compiled as CUDA where there is nvcc, and otherwise as C++. Neither compiler may
// contract floats, so both devices get the same bits.
namespace cugrab::detail {

template <class Kernel>
void enqueue_kernel(const void* constants, const Job& job) {
  const Kernel& kernel = *static_cast<const Kernel*>(constants);
#ifdef __CUDACC__
  if (job.stream->device().is_gpu()) return kernel.run_on_gpu(job);
#endif
  enqueue(*job.stream,
          [kernel, planes = static_cast<const Planes&>(job)] { kernel.run_on_cpu(planes); });
}

template <class Arithmetic>
std::string name_of(const void* /*constants*/) {
  return type_name(typeid(Arithmetic));
}

/// A kernel has `run_on_cpu` and `run_on_gpu`, and says whether the latter `reads_once`: each byte
/// of its input one time, in whole chunks. If it can be fused, its first member is the arithmetic
/// that `fusion` names.
template <class Kernel>
Prepared prepare(const Kernel& kernel, const Fusion& fusion = {}) {
  Prepared prepared;
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof kernel <= sizeof prepared.constants);
  prepared.enqueue = enqueue_kernel<Kernel>;
  prepared.reads_once = Kernel::reads_once;
  prepared.fusion = fusion;
  new (prepared.constants.data()) Kernel(kernel);
  return prepared;
}

/// Calls `make` with a sample of the type that an unpacked format has.
template <class Make>
auto by_sample(PixelFormat format, const Make& make) {
  return bit_depth(format) == 8 ? make(std::uint8_t{}) : make(std::uint16_t{});
}

/// Calls `make` with the `PixelType` of a Mono, Bayer or RGB format.
template <class Make>
auto by_pixel(PixelFormat format, const Make& make) {
  return by_sample(format, [&](auto sample) {
    using Sample = decltype(sample);
    return channels(format) == 1 ? make(PixelType<Sample, 1>{}) : make(PixelType<Sample, 3>{});
  });
}

/// For an operation that finds nothing to do.
[[nodiscard]] Plan plan_copy(const ImageSpec& in);

// These throw `InputError`.
void require_format(const char* operation, const ImageSpec& in,
                    std::initializer_list<Family> families);
void require_range(const char* operation, const char* option, double value, double low,
                   double high);
/// An image that the CPU reads while preparing.
void require_reference(const char* operation, const char* role, const ImageView& reference,
                       const ImageSpec& in);

}  // namespace cugrab::detail
