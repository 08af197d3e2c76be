#pragma once

#include <algorithm>

#include "launch.hpp"
#include "sample_runs.cuh"

namespace cugrab::detail {

/// A warp makes a stretch of 128 pixels, and a block's warps lie below one another. As a rule,
/// neighbouring lanes take neighbouring pixels, so that each of the warp's loads touches few cache
/// lines.
constexpr int gather_pixels = 4;
constexpr int gather_warps = 4;

/// An image whose samples are aligned, so that each sample takes one load.
template <class Pixel>
struct StoredAligned : Stored<Pixel> {
  using Samples = typename Pixel::Samples;

  [[nodiscard]] __device__ __forceinline__ Samples at(int x, int y) const {
    const auto* pixel = reinterpret_cast<const typename Pixel::Sample*>(
        this->row(y) + static_cast<unsigned>(x * (Pixel::bits / 8)));
    Samples samples;
#pragma unroll
    for (int c = 0; c < Pixel::channels; ++c) samples.of[c] = __ldg(pixel + c);
    return samples;
  }

  [[nodiscard]] __device__ __forceinline__ Patch<Samples, 2, 2> corners(const Taps& x,
                                                                        const Taps& y) const {
    return {{{at(x.first, y.first), at(x.second, y.first)},
             {at(x.first, y.second), at(x.second, y.second)}}};
  }
};

template <int rows, class Results>
__device__ __forceinline__ void store_adjacent(const Results& results, const Plane& out, int left,
                                               int top, int bottom) {
  const int x = left + lane() * gather_pixels;
  const bool is_whole = is_whole_run<std::uint8_t, gather_pixels>(out, x, out.width);
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    if (top + r >= bottom) break;
    Words<1> word{};
#pragma unroll
    for (int i = 0; i < gather_pixels; ++i)
      word.put(i, static_cast<std::uint8_t>(results[r][i].of[0]));
    store_samples<std::uint8_t, gather_pixels>(out.row(top + r), x, out.width, is_whole, word);
  }
}

/// Puts the lanes' pixels in order in shared memory, and stores them as chunks.
template <class Pixel, int rows, class Results>
__device__ __forceinline__ void store_interleaved(const Results& results, const Plane& out,
                                                  int left, int top, int bottom) {
  using Sample = typename Pixel::Sample;
  constexpr int pixel_bytes = Pixel::bits / 8;
  constexpr int chunks = gather_pixels * warp_lanes * pixel_bytes / chunk_bytes;
  __shared__ Chunk stretches[gather_warps][rows * chunks];
  Chunk* stretch = stretches[threadIdx.y];
#pragma unroll
  for (int n = 0; n < rows * gather_pixels; ++n) {
    auto* pixel = reinterpret_cast<Sample*>(stretch) + (n * warp_lanes + lane()) * Pixel::channels;
#pragma unroll
    for (int c = 0; c < Pixel::channels; ++c) {
      pixel[c] = static_cast<Sample>(results[n / gather_pixels][n % gather_pixels].of[c]);
    }
  }
  __syncwarp();
#pragma unroll
  for (int turn = 0; turn < rows * chunks; turn += warp_lanes) {
    const int index = turn + lane();
    if (index >= rows * chunks || top + index / chunks >= bottom) break;
    store_chunk_at(out.row(top + index / chunks), left * pixel_bytes + index % chunks * chunk_bytes,
                   out.width * pixel_bytes, stretch[index]);
  }
  __syncwarp();
}

template <class Sampler>
constexpr int gather_rows = Sampler::channels == 1 && !Sampler::has_loops ? 2 : 1;

template <class Sampler>
__global__ void __launch_bounds__(gather_warps* warp_lanes)
    gather_kernel(const Planes planes, const Sampler sampler, int passes) {
  constexpr int rows = gather_rows<Sampler>;
  constexpr int pixel_bytes = Sampler::bits / 8;
  const Plane& out = planes.out;
  const StoredAligned<Sampler> in{{planes.in, planes.table}};

  // Four Mono8 pixels fill a word, so a thread that makes them side by side can store them itself.
  constexpr bool is_adjacent = pixel_bytes == 1 && !Sampler::has_loops;
  const int left = static_cast<int>(blockIdx.x) * warp_lanes * gather_pixels;
  decltype(sampler.column(0)) columns[gather_pixels];
#pragma unroll
  for (int i = 0; i < gather_pixels; ++i) {
    const int x = is_adjacent ? lane() * gather_pixels + i : i * warp_lanes + lane();
    columns[i] = sampler.column(min(left + x, out.width - 1));
  }
  const int first =
      planes.band_top + static_cast<int>(blockIdx.y * gather_warps + threadIdx.y) * passes * rows;
  const int bottom = min(first + passes * rows, planes.band_end());
#pragma unroll 1
  for (int top = first; top < bottom; top += rows) {
    // All pixels are read before any is written, so that their loads overlap.
    typename Sampler::Samples results[rows][gather_pixels];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const auto row = sampler.row(min(top + r, bottom - 1));
#pragma unroll
      for (int i = 0; i < gather_pixels; ++i) results[r][i] = sampler.pixel(in, columns[i], row);
    }
    if constexpr (is_adjacent) {
      store_adjacent<rows>(results, out, left, top, bottom);
    } else {
      store_interleaved<Sampler, rows>(results, out, left, top, bottom);
    }
  }
}

/// This slower kernel is for 16-bit samples at odd addresses.
template <class Sampler>
__global__ void unaligned_gather_kernel(const Planes planes, const Sampler sampler) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  if (x >= planes.out.width) return;
  RowBytes out{planes.out.row(y)};
  gather_pixel(sampler, planes, sampler.column(x), sampler.row(y), out, x);
}

template <class Sampler>
void launch_gather(const Job& job, const Sampler& sampler) {
  constexpr int stretch = warp_lanes * gather_pixels;
  const Planes& planes = job;
  const int across = divide_up(job.out.width, stretch);
  if constexpr (sizeof(typename Sampler::Sample) == 2) {
    if ((reinterpret_cast<std::uintptr_t>(job.in.data) | job.in.pitch) % 2 != 0) {
      return launch(unaligned_gather_kernel<Sampler>, job, dim3(across, job.band_rows()), stretch,
                    planes, sampler);
    }
  }
  // More passes share the work of the columns, but a small image needs every block that it can get.
  constexpr int gpu_filling_blocks = Sampler::channels == 1 ? 1024 : 4096;
  constexpr int rows = gather_warps * gather_rows<Sampler>;
  const int passes =
      std::clamp(across * divide_up(job.band_rows(), rows) / gpu_filling_blocks, 1, 4);
  launch(gather_kernel<Sampler>, job, dim3(across, divide_up(job.band_rows(), rows * passes)),
         dim3(warp_lanes, gather_warps), planes, sampler, passes);
}

}  // namespace cugrab::detail
