#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <typeinfo>
#include <vector>

#include "cugrab/arrays.hpp"
#include "cugrab/operation.hpp"
#include "cugrab/tensor.hpp"
#include "pixel/plane.hpp"

namespace cugrab::detail {

/// Says whether the GPU's cache is sure to keep what a kernel reads. The cache never keeps pinned
/// host memory, and it keeps managed memory only on some GPUs.
enum class Reads { cached, uncached };

struct Launch {
  void* kernel;
  std::array<unsigned, 2> grid;
  std::array<unsigned, 2> block;
  void** arguments;
  unsigned shared_bytes = 0;
  /// If this is set, `kernel` is the driver's handle and not a `__global__` function.
  bool is_fused = false;
};

/// Receives a job's GPU work in place of the job's stream, to build a CUDA graph from it.
class LaunchRecorder {
 public:
  virtual ~LaunchRecorder() = default;
  virtual void launch(const Launch& launch) = 0;
  virtual void clear(void* data, std::size_t bytes) = 0;
  virtual void download(const void* from, void* to, std::size_t bytes) = 0;
};

/// Describes one run of an operation. Its memory is already ordered on the stream.
struct Job : Planes {
  Reads reads;
  Stream* stream;
  const char* name;
  LaunchRecorder* recorder = nullptr;
};

/// Throws `InputError` if the view's rows lie 2 GiB or more apart.
[[nodiscard]] Plane as_plane(const ImageView& view);

/// The channels of an NCHW tensor lie below one another, beyond the plane's height.
inline Plane as_plane(void* data, const TensorSpec& spec) {
  const int rows = spec.size.height * (spec.layout == TensorLayout::nchw ? spec.channels : 1);
  return {static_cast<std::uint8_t*>(data), static_cast<std::ptrdiff_t>(spec.size_bytes()) / rows,
          spec.size.width, spec.size.height};
}

/// Returns the type's name as C++ spells it.
[[nodiscard]] std::string type_name(const std::type_info& type);

/// Returns the arrays that the kernel of `Stats` writes.
[[nodiscard]] std::vector<ArraySpec> stats_arrays();

/// Prepares a kernel that converts a tensor of three channels to the other layout.
[[nodiscard]] Prepared prepare_layout_change(const TensorSpec& in);

}  // namespace cugrab::detail
