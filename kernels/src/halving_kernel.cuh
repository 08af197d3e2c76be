#pragma once

#include "launch.hpp"
#include "pixel/warp_rows.cuh"

namespace cugrab::detail {

constexpr int halving_threads = 128;

/// Bins 2x2, where the samples of one colour are `across` apart in a row and `down` rows apart.
/// This size has the most results for its input, and so gains most from keeping its sums in
/// registers.
template <class Sample, int across>
__global__ void __launch_bounds__(halving_threads)
    halving_kernel(const Planes planes, int channels, int down) {
  constexpr int size = sizeof(Sample);
  constexpr int in_words = across == 3 ? 3 * chunk_words : chunk_words;
  constexpr int out_words = in_words / 2;
  __shared__ union {
    Stretch<in_words> in;
    Stretch<out_words> out;
  } stretches[halving_threads / warp_lanes];
  auto& stretch = stretches[threadIdx.x / warp_lanes];

  const int out_at =
      (static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) - lane()) * 4 * out_words;
  const int out_end = planes.out.width * channels * size;
  if (out_at >= out_end) return;
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  const auto load = [&](int row) {
    return load_words(planes.in.row((y & -down) + y + row * down), 2 * out_at,
                      planes.in.width * channels * size, lane(), stretch.in);
  };
  const Words<in_words> rows[2] = {load(0), load(1)};
  Words<out_words> means{};
#pragma unroll
  for (int i = 0; i < Words<out_words>::template samples<Sample>; ++i) {
    unsigned sum = 2;
#pragma unroll
    for (int tap = 0; tap < 4; ++tap) {
      // A dot product takes a sample out of its word and adds it, in one instruction.
      const int byte = (i / across * across + i + tap % 2 * across) * size;
      const std::uint32_t word = rows[tap / 2].word[byte / 4];
      sum = size == 1 ? __dp4a(word, 1U << byte % 4 * 8, sum)
                      : __dp2a_lo(word, 1U << byte % 4 * 4, sum);
    }
    means.word[i * size / 4] += sum >> 2 << i * size % 4 * 8;
  }
  store_words(planes.out.row(y), out_at, out_end, means, stretch.out);
}

template <class Sample, int across>
void launch_halving(const Job& job, int channels, int down) {
  const int thread_bytes = (across == 3 ? 3 : 1) * chunk_bytes / 2;
  const int threads = divide_up(job.out.width * channels * sizeof(Sample), thread_bytes);
  launch(halving_kernel<Sample, across>, job,
         dim3(divide_up(threads, halving_threads), job.band_rows()), halving_threads,
         static_cast<const Planes&>(job), channels, down);
}

}  // namespace cugrab::detail
