#pragma once

#include "pixel/warp_rows.cuh"
#include "stats_totals.hpp"

namespace cugrab::detail::statistics {

constexpr int stats_threads = 256;
constexpr int stats_rows = 2;

/// Adds up the first `lanes` lanes, which are a power of two.
__device__ __forceinline__ Sums across_lanes(Sums sums, int lanes) {
  for (int step = lanes / 2; step > 0; step /= 2) {
    const auto other = [&](auto value) { return __shfl_xor_sync(~0U, value, step); };
    sums = {sums.sum + other(sums.sum), sums.squared_steps + other(sums.squared_steps),
            max(sums.maximum, other(sums.maximum)),
            max(sums.depth_below_white, other(sums.depth_below_white))};
  }
  return sums;
}

/// Gives the even lanes the warp's sum of the even columns, and the odd lanes that of the odd ones.
__device__ __forceinline__ unsigned columns_of_warp(const unsigned* columns) {
  const bool is_odd = lane() % 2 != 0;
  unsigned sum = (is_odd ? columns[1] : columns[0]) +
                 __shfl_xor_sync(~0U, is_odd ? columns[0] : columns[1], 1);
  for (int step = warp_lanes / 2; step > 1; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  return sum;
}

constexpr int stats_warps = stats_threads * stats_rows / warp_lanes;

struct BlockTotals {
  unsigned histogram[bins];
  Sums sums[stats_warps];
  unsigned columns[stats_warps][2];
};

/// Returns the sum of the squared differences between the samples of two words.
template <class Sample>
__device__ __forceinline__ auto sum_of_squares(unsigned a, unsigned b) {
  if constexpr (sizeof(Sample) == 1) {
    const unsigned steps = __vabsdiffu4(a, b);
    return __dp4a(steps, steps, 0U);
  } else {
    return std::uint64_t{square((a & white) - (b & white))} + square((a >> 16) - (b >> 16));
  }
}

/// A thread adds up only a few rows, so its sums of 8-bit samples fit in 32 bits.
template <class Sample>
using ThreadTally = Tally<std::conditional_t<sizeof(Sample) == 1, unsigned, unsigned long long>>;

/// Adds the chunk at sample `x`. The levels of 8-bit samples are left to the histogram.
template <class Sample, bool is_mosaic>
__device__ __forceinline__ void add_chunk(const std::uint8_t* row, const std::uint8_t* lower, int x,
                                          int width, int shift, ThreadTally<Sample>& tally,
                                          BlockTotals& own, unsigned* columns) {
  constexpr int size = sizeof(Sample);
  const bool regular = misalignment(row + x * size) == 0 && misalignment(lower + x * size) == 0;
  const Chunk here =
      regular ? load_aligned(row + x * size) : load_ragged(row, x * size, width * size);
  const Chunk below =
      regular ? load_aligned(lower + x * size) : load_ragged(lower, x * size, width * size);
  Words<1> next{};
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int beyond = x + Chunk::samples<Sample> + i;
    next.put(i, load_sample<Sample>(row, beyond < width ? beyond : beyond - 2));
  }
#pragma unroll
  for (int w = 0; w < chunk_words; ++w) {
    const unsigned after = w + 1 < chunk_words ? here.word[(w + 1) % chunk_words] : next.word[0];
    const unsigned right = size == 1 ? __funnelshift_r(here.word[w], after, 16) : after;
    tally.squared_steps += sum_of_squares<Sample>(here.word[w], right) +
                           sum_of_squares<Sample>(here.word[w], below.word[w]);
  }
#pragma unroll
  for (int i = 0; i < Chunk::samples<Sample>; ++i) {
    atomicAdd(&own.histogram[bin_of<Sample>(here.get<Sample>(i), shift)], 1U);
    if constexpr (size == 2) tally.add_level(here.get<Sample>(i), 1);
  }
#pragma unroll
  for (int n = 0; n < (is_mosaic ? 2 * chunk_words : 0); ++n) {
    const unsigned every_second = 0x00010001U << 8 * (n % 2);
    columns[n % 2] = size == 1 ? __dp4a(here.word[n / 2], every_second, columns[n % 2])
                               : __dp2a_lo(here.word[n / 2], every_second, columns[n % 2]);
  }
}

/// Adds the samples from `x` on, which do not fill a chunk.
template <class Sample>
__device__ __forceinline__ void add_row_end(const Plane& in, int x, int y, int shift,
                                            ThreadTally<Sample>& tally, BlockTotals& own,
                                            unsigned* columns) {
  for (int at = x; at < in.width; ++at) {
    const int sample = tally.template add_steps<Sample>(in, at, y);
    atomicAdd(&own.histogram[bin_of<Sample>(sample, shift)], 1U);
    if constexpr (sizeof(Sample) == 2) tally.add_level(sample, 1);
    columns[0] += at % 2 == 0 ? sample : 0;
    columns[1] += at % 2 == 0 ? 0 : sample;
  }
}

/// A block takes `strip_rows` rows, and each thread takes one chunk of every second row.
template <class Sample, bool is_mosaic>
__global__ void __launch_bounds__(stats_threads* stats_rows)
    stats_kernel(Plane in, Totals* totals, int shift, int strip_rows) {
  constexpr int samples = Chunk::samples<Sample>;
  __shared__ BlockTotals own;
  const bool keeps_bin = threadIdx.y == 0;
  const auto warp = static_cast<int>((threadIdx.y * stats_threads + threadIdx.x) / warp_lanes);
  if (keeps_bin) own.histogram[threadIdx.x] = 0;
  __syncthreads();

  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * samples;
  const int top = static_cast<int>(blockIdx.y * strip_rows + threadIdx.y);
  const int bottom = min(static_cast<int>(blockIdx.y + 1) * strip_rows, in.height);
  ThreadTally<Sample> tally;
  unsigned columns[2] = {};
  for (int y = top; y < bottom && x < in.width; y += stats_rows) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(in.row(y) + x * sizeof(Sample)));
  }
  for (int y = top; y < bottom; y += stats_rows) {
    if (x + samples <= in.width) {
      add_chunk<Sample, is_mosaic>(in.row(y), row_below(in, y), x, in.width, shift, tally, own,
                                   columns);
      continue;
    }
    add_row_end<Sample>(in, x, y, shift, tally, own, columns);
  }
  if constexpr (is_mosaic) {
    const unsigned sum = columns_of_warp(columns);
    if (lane() < 2) own.columns[warp][lane()] = sum;
  }
  __syncthreads();
  // The warps of one row of threads all have image rows of the same parity.
  if (is_mosaic && threadIdx.x < 2) {
    unsigned long long sum = 0;
    for (int i = 0; i < stats_warps / stats_rows; ++i) sum += own.columns[warp + i][lane()];
    atomicAdd(&totals->places[top % 2][lane()], sum);
  }

  const unsigned in_bin = keeps_bin ? own.histogram[threadIdx.x] : 0;
  if (in_bin > 0) {
    atomicAdd(&totals->histogram[threadIdx.x], in_bin);
    if constexpr (sizeof(Sample) == 1) tally.add_level(static_cast<int>(threadIdx.x), in_bin);
  }
  const Sums of_warp = across_lanes(tally.sums(), warp_lanes);
  if (lane() == 0) own.sums[warp] = of_warp;
  __syncthreads();
  if (warp != 0) return;
  const Sums of_block = across_lanes(own.sums[lane() % stats_warps], stats_warps);
  if (lane() != 0) return;
  atomicAdd(&totals->sums.sum, of_block.sum);
  atomicAdd(&totals->sums.squared_steps, of_block.squared_steps);
  atomicMax(&totals->sums.maximum, of_block.maximum);
  atomicMax(&totals->sums.depth_below_white, of_block.depth_below_white);
}

}  // namespace cugrab::detail::statistics
