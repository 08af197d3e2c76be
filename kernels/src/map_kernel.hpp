#pragma once

#include "launch.hpp"
#include "pixel/pixel_map.hpp"

#ifdef __CUDACC__
#include "pixel/warp_rows.cuh"
#endif

namespace cugrab::detail {

#ifdef __CUDACC__

constexpr int map_threads = 256;

/// Returns the most pixels, up to 16, for which neither a thread's input nor its output exceeds
/// three chunks.
template <class Map>
constexpr int pixels_a_thread() {
  constexpr int widest = Map::in_bits > Map::out_bits ? Map::in_bits : Map::out_bits;
  int pixels = 16;
  while (pixels * widest > 3 * 8 * chunk_bytes) pixels /= 2;
  return pixels;
}

template <class Map, int pixels>
__device__ __forceinline__ void map_row(const Plane& in, const Plane& out, const Map& map) {
  constexpr int in_words = pixels * Map::in_bits / 32;
  constexpr int out_words = pixels * Map::out_bits / 32;
  __shared__ union {
    Stretch<in_words> in;
    Stretch<out_words> out;
  } stretches[map_threads / warp_lanes];
  auto& stretch = stretches[threadIdx.x / warp_lanes];

  // Positions are counted in threads, because a packed pixel need not start on a byte.
  const int first = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) - lane();
  if (first * pixels >= in.width) return;
  const int in_end = static_cast<int>((std::int64_t{in.width} * Map::in_bits + 7) / 8);
  const int in_at = first * in_words * 4;
  const int y = static_cast<int>(blockIdx.y);
  const Words<in_words> source =
      Map::reverses ? load_words(in.row(y), in_end - in_at - Stretch<in_words>::bytes, in_end,
                                 warp_lanes - 1 - lane(), stretch.in)
                    : load_words(in.row(y), in_at, in_end, lane(), stretch.in);

  Words<out_words> results[Map::planes] = {};
#pragma unroll
  for (int i = 0; i < pixels; ++i) map_pixel(map, source, results, i, pixels);
#pragma unroll
  for (int plane = 0; plane < Map::planes; ++plane) {
    store_words(out.row(plane * out.height + y), first * out_words * 4,
                in.width * (Map::out_bits / 8), results[plane], stretch.out);
  }
}

template <class Map, int pixels>
__global__ void __launch_bounds__(map_threads) map_kernel(Plane in, Plane out, const Map map) {
  if constexpr (Map::holds_table) {
    __shared__ Map near;
    for (unsigned i = threadIdx.x; i < sizeof map.table / sizeof *map.table; i += blockDim.x) {
      near.table[i] = map.table[i];
    }
    __syncthreads();
    map_row<Map, pixels>(in, out, near);
  } else {
    map_row<Map, pixels>(in, out, map);
  }
}

#endif

/// Maps one row on the CPU. The rows of a map's planes lie `plane_bytes` apart.
template <class Map>
// NOLINTNEXTLINE(readability-non-const-parameter): the map writes through `RowBytes`.
void map_row_on_cpu(const Map& map, std::uint8_t* __restrict from, std::uint8_t* __restrict to,
                    std::ptrdiff_t plane_bytes, int width) {
  const auto map_pixels = [&](std::ptrdiff_t first, int count) {
    const RowBytes in{from + first * (Map::group * Map::in_bits / 8)};
    RowBytes out[Map::planes];
    for (int p = 0; p < Map::planes; ++p) {
      out[p] = {to + p * plane_bytes + first * (Map::group * Map::out_bits / 8)};
    }
    for (int x = 0; x < count; ++x) map_pixel(map, in, out, x, count);
  };
  if constexpr (Map::group == 1) {
    map_pixels(0, width);
  } else {
    // Within a group of pixels that share bytes, all offsets and shifts are constants.
    const int groups = width / Map::group;
    for (int group = 0; group < groups; ++group) map_pixels(group, Map::group);
    map_pixels(groups, width % Map::group);
  }
}

/// Runs a `PixelMap` over an image. The map runs `repeat` times for each of the image's pixels.
/// The CPU runs a `CpuMap` that is made from the map. That type may reach the same results by
/// arithmetic that suits vector instructions better.
template <class Map, class CpuMap = Map>
struct MapKernel {
  static constexpr bool reads_once = true;

  Map map;
  int repeat = 1;

  void run_on_cpu(const Planes& planes) const {
    // The compiler knows that no store to the image can change a local copy.
    const CpuMap local(map);
    for (int y = planes.band_top; y < smaller(planes.band_limit, planes.in.height); ++y) {
      map_row_on_cpu(local, planes.in.row(y), planes.out.row(y),
                     planes.out.height * planes.out.pitch, planes.in.width * repeat);
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    constexpr int pixels = pixels_a_thread<Map>();
    Plane in = job.in;
    Plane out = job.out;
    in.width *= repeat;
    in.data = in.row(job.band_top);
    out.data = out.row(job.band_top);
    const int rows = smaller(job.band_limit, in.height) - job.band_top;
    const int needed = divide_up(in.width, pixels);
    const int blocks = divide_up(needed, map_threads);
    launch(map_kernel<Map, pixels>, job, dim3(blocks, rows),
           round_up(divide_up(needed, blocks), warp_lanes), in, out, map);
  }
#endif
};

template <class Map, class CpuMap = Map>
Prepared prepare_map(const Map& map, int repeat = 1, Curve curve = Curve::none) {
  return prepare(MapKernel<Map, CpuMap>{map, repeat},
                 {Map::reverses ? Role::flip_x : Role::map, name_of<Map>, repeat, {}, curve});
}

template <class In, class Out = In, class Function>
Prepared prepare_samples(const Function& function, PixelFormat format, Curve curve = Curve::cheap) {
  return prepare_map(SampleMap<In, Out, Function>{{}, function}, channels(format), curve);
}

}  // namespace cugrab::detail
