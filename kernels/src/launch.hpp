#pragma once

#include "prepare.hpp"

#ifdef __CUDACC__
#include "cugrab/internal/cuda_call.hpp"
#endif

namespace cugrab::detail {

#ifdef __CUDACC__

/// A block's threads, and the bytes of its `dynamic_shared` memory.
struct BlockShape {
  dim3 threads;
  unsigned shared_bytes = 0;
};

template <class Element>
__device__ __forceinline__ Element* dynamic_shared() {
  extern __shared__ uint4 dynamic_memory[];
  return reinterpret_cast<Element*>(dynamic_memory);
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Job& job, dim3 grid, BlockShape block,
            Parameters... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  void* entry = reinterpret_cast<void*>(kernel);
  if (job.recorder != nullptr) {
    return job.recorder->launch({entry,
                                 {grid.x, grid.y},
                                 {block.threads.x, block.threads.y},
                                 pointers,
                                 block.shared_bytes});
  }
  const CurrentDevice current(*job.stream);
  check_cuda(cudaLaunchKernel(entry, grid, block.threads, pointers, block.shared_bytes,
                              job.stream->native()),
             job.name);
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Job& job, dim3 grid, dim3 block,
            Parameters... arguments) {
  launch(kernel, job, grid, BlockShape{block}, arguments...);
}

inline void clear(const Job& job, void* data, std::size_t bytes) {
  if (job.recorder != nullptr) return job.recorder->clear(data, bytes);
  const CurrentDevice current(*job.stream);
  check_cuda(cudaMemsetAsync(data, 0, bytes, job.stream->native()), job.name);
}

#endif

}  // namespace cugrab::detail
