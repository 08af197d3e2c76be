#pragma once

#include "prepare.hpp"

#ifdef __CUDACC__
#include "cugrab/internal/cuda_call.hpp"
#endif

namespace cugrab::detail {

#ifdef __CUDACC__

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Job& job, dim3 grid, dim3 block,
            Parameters... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  void* entry = reinterpret_cast<void*>(kernel);
  if (job.recorder != nullptr) {
    return job.recorder->launch({entry, {grid.x, grid.y}, {block.x, block.y}, pointers});
  }
  const CurrentDevice current(*job.stream);
  check_cuda(cudaLaunchKernel(entry, grid, block, pointers, 0, job.stream->native()), job.name);
}

inline void clear(const Job& job, void* data, std::size_t bytes) {
  if (job.recorder != nullptr) return job.recorder->clear(data, bytes);
  const CurrentDevice current(*job.stream);
  check_cuda(cudaMemsetAsync(data, 0, bytes, job.stream->native()), job.name);
}

#endif

}  // namespace cugrab::detail
