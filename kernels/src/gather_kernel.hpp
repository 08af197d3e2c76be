#pragma once

#include "corner_batch.hpp"
#include "launch.hpp"

#ifdef __CUDACC__
#include "pixel/warp_rows.cuh"
#endif

// This kernel runs a sampler over an image in memory.
namespace cugrab::detail {

template <class Sampler, class Column, class Row, class Out>
CUGRAB_HOST_DEVICE void gather_pixel(const Sampler& sampler, const Planes& planes,
                                     const Column& column, const Row& row, Out& out, int to) {
  const auto samples = sampler.pixel(Stored<Sampler>{planes.in, planes.table}, column, row);
  CUGRAB_UNROLL
  for (int c = 0; c < Sampler::channels; ++c) {
    out.put(to * Sampler::channels + c, static_cast<typename Sampler::Sample>(samples.of[c]));
  }
}

#ifdef __CUDACC__

/// A thread makes 4 pixels of each of 4 rows, and a block's warps lie below one another.
constexpr int gather_pixels = 4;
constexpr int gather_rows = 4;
constexpr int gather_warps = 4;

template <class Sampler>
__global__ void __launch_bounds__(gather_warps* warp_lanes)
    gather_kernel(const Planes planes, const Sampler sampler) {
  constexpr int pixel_bytes = Sampler::channels * sizeof(typename Sampler::Sample);
  constexpr int words = gather_pixels * pixel_bytes / 4;
  __shared__ Stretch<words> stretches[gather_warps];
  const Plane& out = planes.out;

  const int left = static_cast<int>(blockIdx.x) * warp_lanes * gather_pixels;
  decltype(sampler.column(0)) columns[gather_pixels];
#pragma unroll
  for (int i = 0; i < gather_pixels; ++i) {
    columns[i] = sampler.column(min(left + lane() * gather_pixels + i, out.width - 1));
  }
  const int top =
      planes.band_top + static_cast<int>(blockIdx.y * gather_warps + threadIdx.y) * gather_rows;
  const int bottom = planes.band_end();
  // All rows are read before any is written, so that their loads overlap.
  Words<words> results[gather_rows] = {};
#pragma unroll
  for (int r = 0; r < gather_rows; ++r) {
    const auto row = sampler.row(min(top + r, bottom - 1));
#pragma unroll
    for (int i = 0; i < gather_pixels; ++i)
      gather_pixel(sampler, planes, columns[i], row, results[r], i);
  }
#pragma unroll
  for (int r = 0; r < gather_rows; ++r) {
    if (top + r >= bottom) break;
    store_words(out.row(top + r), left * pixel_bytes, out.width * pixel_bytes, results[r],
                stretches[threadIdx.y]);
  }
}

#endif

template <class Sampler>
struct GatherKernel {
  static constexpr bool reads_once = false;

  Sampler sampler;

  void run_on_cpu(const Planes& planes) const {
    // The compiler knows that no store to the image can change these local copies.
    const Sampler local = sampler;
    const Planes images = planes;
    for (int y = images.band_top; y < images.band_end(); ++y) {
      if constexpr (reads_corners<Sampler>) {
        interpolate_row(local, images, y, images.out.row(y));
      } else {
        const auto row = local.row(y);
        RowBytes out{images.out.row(y)};
        for (int x = 0; x < images.out.width; ++x) {
          gather_pixel(local, images, local.column(x), row, out, x);
        }
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    const dim3 grid(divide_up(job.out.width, warp_lanes * gather_pixels),
                    divide_up(job.band_rows(), gather_warps * gather_rows));
    launch(gather_kernel<Sampler>, job, grid, dim3(warp_lanes, gather_warps),
           static_cast<const Planes&>(job), sampler);
  }
#endif
};

template <class Sampler>
Prepared prepare_gather(const Sampler& sampler, Role role = Role::none, int reach = 0,
                        const Rect& part = {}) {
  return prepare(GatherKernel<Sampler>{sampler}, {role, name_of<Sampler>, reach, part});
}

}  // namespace cugrab::detail
