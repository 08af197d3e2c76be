#pragma once

#include <initializer_list>
#include <new>
#include <type_traits>

#include "cpu_dispatch.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/job.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/stage_def.hpp"
#include "cugrab/internal/stream_state.hpp"
#include "cugrab/operation.hpp"
#include "pixel/sampler.hpp"

// This header has what an operation's source needs to check its arguments, prepare its kernel and
// define its stage. Those sources are compiled as CUDA where there is nvcc, and otherwise as C++.
// Neither compiler may fuse multiplications and additions, so both devices give the same bits.
namespace cugrab::detail {

template <class Kernel>
void enqueue_kernel(const void* constants, const Job& job) {
  const Kernel& kernel = *static_cast<const Kernel*>(constants);
#ifdef __CUDACC__
  if (job.stream->device().is_gpu()) return kernel.run_on_gpu(job);
#endif
  enqueue(*job.stream,
          [kernel, planes = static_cast<const Planes&>(job)] { dispatch_on_cpu(kernel, planes); });
}

template <class Arithmetic>
std::string name_of(const void* /*constants*/) {
  return type_name(typeid(Arithmetic));
}

/// Returns whether every kernel in that role leaves each pixel where it was.
constexpr bool keeps_places(Role role) {
  return role == Role::copy || role == Role::map || role == Role::correct ||
         role == Role::formula || role == Role::repair || role == Role::window;
}

/// Packs a kernel for a launcher. A kernel has `run_on_cpu` and `run_on_gpu`. It sets `reads_once`
/// if `run_on_gpu` reads each input byte only once, in whole chunks. If the kernel can be fused,
/// its first member is the arithmetic that `fusion` names.
template <class Kernel>
Prepared prepare(const Kernel& kernel, const Fusion& fusion = {}) {
  Prepared prepared;
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof kernel <= sizeof prepared.constants);
  prepared.enqueue = enqueue_kernel<Kernel>;
  prepared.reads_once = Kernel::reads_once;
  prepared.fusion = fusion;
  if (keeps_places(fusion.role)) prepared.to_input = PointMapping{};
  if (fusion.role == Role::window) {
    prepared.halo_rows = fusion.reach;
  } else if (keeps_places(fusion.role) && fusion.role != Role::repair) {
    prepared.halo_rows = 0;
  }
  new (prepared.constants.data()) Kernel(kernel);
  return prepared;
}

/// States where the result's pixels come from, for a kernel whose role does not imply that.
inline Prepared with_mapping(Prepared kernel, const PointMapping& to_input) {
  kernel.to_input = to_input;
  return kernel;
}

/// Lets a kernel with a mapping run on bands, where its role does not imply how far down it reads.
inline Prepared with_halo(Prepared kernel, int rows) {
  kernel.halo_rows = rows;
  return kernel;
}

/// Returns the mapping of an operation that stretches all of its input over `part` of its result.
inline PointMapping stretched_over(const Rect& part, Size in) {
  const double across = static_cast<double>(in.width) / part.width;
  const double down = static_cast<double>(in.height) / part.height;
  return {{across, 0, -part.x * across}, {0, down, -part.y * down}};
}

inline Plan with_options(Plan plan, const NamedOptions& options) {
  plan.kernel.options = options;
  return plan;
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

/// Plans a plain copy, for an operation that finds nothing to do.
[[nodiscard]] Plan plan_copy(const ImageSpec& in);

// These throw `InputError`.
void require_format(const char* operation, const ImageSpec& in,
                    std::initializer_list<Family> families);
void require_range(const char* operation, const char* option, double value, double low,
                   double high);
/// Checks an image that the CPU reads while the operation is prepared, such as a dark frame.
void require_reference(const char* operation, const char* role, const ImageView& reference,
                       const ImageSpec& in);

}  // namespace cugrab::detail
