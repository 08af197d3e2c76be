#include "chunk.cuh"
#include "gpu.hpp"
#include "gray_math.hpp"
#include "launch.cuh"

namespace cugrab::detail::gpu {
namespace {

constexpr int threads = 128;
constexpr int channels = 3;

/// A thread turns three chunks into one. They pass through shared memory so that a warp's loads are
/// consecutive, and uncached memory is read once.
template <class Sample>
__global__ void gray_kernel(Plane in, Plane out) {
  constexpr int samples = Chunk::samples<Sample>;
  __shared__ Chunk colour[channels * threads];

  const int block_x = blockIdx.x * threads * samples;
#pragma unroll
  for (int i = 0; i < channels; ++i) {
    const int slot = i * threads + threadIdx.x;
    const int from = channels * block_x + slot * samples;
    if (from < channels * in.width) {
      colour[slot] = load_chunk<Sample>(in.row(blockIdx.y), from, channels * in.width);
    } else {
      colour[slot] = {};
    }
  }
  __syncthreads();

  const int x = block_x + threadIdx.x * samples;
  if (x >= out.width) return;
  const Chunk* own = colour + channels * threadIdx.x;
  const Chunk chunks[channels] = {own[0], own[1], own[2]};
  const auto sample = [&](int i) { return chunks[i / samples].template get<Sample>(i % samples); };
  Chunk result{};
#pragma unroll
  for (int i = 0; i < samples; ++i) {
    result.put(i, luma<Sample>(sample(3 * i), sample(3 * i + 1), sample(3 * i + 2)));
  }
  store_chunk<Sample>(out.row(blockIdx.y), x, out.width, result);
}

template <class Sample>
void launch_gray(const Job& job) {
  const dim3 grid(divide_up(job.in.width, threads * Chunk::samples<Sample>), job.in.height);
  launch(gray_kernel<Sample>, "gray", grid, threads, *job.stream, job.in, job.out);
}

}  // namespace

void gray(const Job& job, int depth) {
  depth == 8 ? launch_gray<std::uint8_t>(job) : launch_gray<std::uint16_t>(job);
}

}  // namespace cugrab::detail::gpu
