#pragma once

#include "pixel/warp_rows.cuh"

// These functions move a few consecutive samples between a row and a thread's registers.
namespace cugrab::detail {

template <class Sample, int count>
using SampleRun = Words<count * sizeof(Sample) / 4>;

/// Returns whether the samples from `x` on lie inside every row, at an address that suits one load.
template <class Sample, int count>
__device__ __forceinline__ bool is_whole_run(const Plane& plane, int x, int total) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(plane.data) | plane.pitch;
  return x + count <= total && addresses % alignof(SampleRun<Sample, count>) == 0;
}

/// Loads the samples from `x` on, which is a multiple of `count`. Unless the run `is_whole`, the
/// last of the row's `total` samples stands in for those past the end.
template <class Sample, int count>
__device__ __forceinline__ SampleRun<Sample, count> load_samples(const std::uint8_t* row, int x,
                                                                 int total, bool is_whole) {
  if (is_whole) return *reinterpret_cast<const SampleRun<Sample, count>*>(row + x * sizeof(Sample));
  SampleRun<Sample, count> run{};
#pragma unroll
  for (int i = 0; i < count; ++i) run.put(i, load_sample<Sample>(row, min(x + i, total - 1)));
  return run;
}

/// Stores those of the samples from `x` on that lie inside the row.
template <class Sample, int count>
__device__ __forceinline__ void store_samples(std::uint8_t* row, int x, int total, bool is_whole,
                                              const SampleRun<Sample, count>& run) {
  if (is_whole) {
    *reinterpret_cast<SampleRun<Sample, count>*>(row + x * sizeof(Sample)) = run;
    return;
  }
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (x + i < total) store_sample(row, x + i, run.template get<Sample>(i));
  }
}

// These two move the chunk from byte `at` of a row of `end` bytes, at any alignment.

__device__ __forceinline__ Chunk load_chunk_at(const std::uint8_t* row, int at, int end) {
  const bool is_regular = at + chunk_bytes <= end && misalignment(row + at) == 0;
  return is_regular ? load_aligned(row + at) : load_ragged(row, at, end);
}

__device__ __forceinline__ void store_chunk_at(std::uint8_t* row, int at, int end,
                                               const Chunk& chunk) {
  const int shift = at + chunk_bytes <= end ? misalignment(row + at) : 1;
  if (shift == 0) return store_aligned(row + at, chunk);
  if (shift != chunk_bytes / 2) return store_ragged(row, at, end, chunk);
  // Every second row starts like this in many images without padding, such as one 3000 pixels wide.
  auto* halves = reinterpret_cast<Words<2>*>(row + at);
  halves[0] = {{chunk.word[0], chunk.word[1]}};
  halves[1] = {{chunk.word[2], chunk.word[3]}};
}

}  // namespace cugrab::detail
