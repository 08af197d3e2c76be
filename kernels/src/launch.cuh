#pragma once

#include "cugrab/internal/cuda_call.hpp"
#include "job.hpp"

namespace cugrab::detail {

constexpr int warp_lanes = 32;

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int step) { return divide_up(value, step) * step; }

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const char* name, dim3 grid, dim3 block, Stream& stream,
            Parameters... arguments) {
  const CurrentDevice current(stream);
  void* pointers[] = {&arguments...};
  check_cuda(cudaLaunchKernel(kernel, grid, block, pointers, 0, stream.native()), name);
}

}  // namespace cugrab::detail
