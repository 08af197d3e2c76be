#pragma once

#include "cache.hpp"
#include "plan/plan.hpp"

namespace cugrab::detail {

/// How the frame reaches the steps that read it.
enum class Route {
  near,      ///< It is in the device's own memory.
  in_place,  ///< Where it lies, in host memory.
  upload,
  quicker,  ///< Whichever of those two is.
};

/// Gives each fused step its quickest shape, and settles `Route::quicker`. It measures on noise,
/// unless the cache has the answers. Only in a build with CUDA.
[[nodiscard]] Route tune(PipelinePlan& plan, Route route, Cache& cache);

}  // namespace cugrab::detail
