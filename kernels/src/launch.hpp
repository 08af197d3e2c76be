#pragma once

#include "prepare.hpp"

#ifdef __CUDACC__
#include "cugrab/internal/cuda_call.hpp"
#endif

namespace cugrab::detail {

constexpr int warp_lanes = 32;

CUGRAB_HOST_DEVICE constexpr int divide_up(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int round_up(int value, int step) { return divide_up(value, step) * step; }

#ifdef __CUDACC__

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Job& job, dim3 grid, dim3 block,
            Parameters... arguments) {
  const CurrentDevice current(*job.stream);
  void* pointers[] = {static_cast<void*>(&arguments)...};
  check_cuda(cudaLaunchKernel(kernel, grid, block, pointers, 0, job.stream->native()), job.name);
}

#endif

}  // namespace cugrab::detail
