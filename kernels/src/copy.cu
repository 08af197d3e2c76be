#include "chunk.cuh"
#include "gpu.hpp"
#include "launch.cuh"

namespace cugrab::detail::gpu {
namespace {

/// Not cudaMemcpy2DAsync: between two host buffers that blocks the caller.
__global__ void copy_kernel(Plane in, Plane out) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * chunk_bytes;
  if (x >= in.width) return;
  const Chunk chunk = load_chunk<std::uint8_t>(in.row(blockIdx.y), x, in.width);
  store_chunk<std::uint8_t>(out.row(blockIdx.y), x, out.width, chunk);
}

}  // namespace

void copy(const Job& job) {
  constexpr int threads = 128;
  const dim3 grid(divide_up(job.in.width, threads * chunk_bytes), job.in.height);
  launch(copy_kernel, "copy", grid, threads, *job.stream, job.in, job.out);
}

}  // namespace cugrab::detail::gpu
