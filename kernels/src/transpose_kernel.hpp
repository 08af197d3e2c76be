#pragma once

#include "launch.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

namespace cugrab::detail {

#ifdef __CUDACC__

constexpr int transpose_threads = 256;

template <int pixel_bytes>
constexpr int transposed_side = pixel_bytes == 1 ? 128 : 64;

/// Returns one word of column `x` in a block of 4x4 pixels.
template <int pixel_bytes>
__device__ __forceinline__ std::uint32_t word_of_column(const Words<pixel_bytes>* rows, int x,
                                                        int word) {
  const auto two_bytes = [&](int first) {
    const int a = x * pixel_bytes + first % pixel_bytes;
    const int b = x * pixel_bytes + (first + 1) % pixel_bytes;
    return __byte_perm(rows[first / pixel_bytes].word[a / 4],
                       rows[(first + 1) / pixel_bytes].word[b / 4], a % 4 | (4 + b % 4) << 4);
  };
  return __byte_perm(two_bytes(4 * word), two_bytes(4 * word + 2), 0x5410);
}

/// Threads transpose blocks of 4x4 pixels in registers. A square tile of them goes through shared
/// memory, so that both the reads and the writes run along rows.
template <int pixel_bytes>
__global__ void __launch_bounds__(transpose_threads)
    transpose_kernel(const Plane in, const Plane out) {
  constexpr int side = transposed_side<pixel_bytes>;
  constexpr int blocks = side / 4;
  constexpr int turns = blocks * blocks / transpose_threads;
  // A row has one spare word, which spreads a column over the memory's banks.
  __shared__ std::uint32_t tile[side][blocks * pixel_bytes + 1];
  // Blocks that run together write side by side, so that they complete one another's cache lines.
  const int left = static_cast<int>(blockIdx.y) * side;
  const int top = static_cast<int>(blockIdx.x) * side;
  const int x = static_cast<int>(threadIdx.x % blocks) * 4;
  const int at = (left + x) * pixel_bytes;
  const int end = in.width * pixel_bytes;

  const auto move_block = [&](int turn, bool is_whole) {
    const int block = static_cast<int>(threadIdx.x / blocks) + turn * transpose_threads / blocks;
    Words<pixel_bytes> rows[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      rows[j] = load_samples<std::uint8_t, 4 * pixel_bytes>(in.nearest_row(top + 4 * block + j), at,
                                                            end, is_whole);
    }
#pragma unroll
    for (int n = 0; n < 4 * pixel_bytes; ++n) {
      tile[x + n / pixel_bytes][block * pixel_bytes + n % pixel_bytes] =
          word_of_column<pixel_bytes>(rows, n / pixel_bytes, n % pixel_bytes);
    }
  };
  if (is_whole_run<std::uint8_t, 4 * pixel_bytes>(in, at, end)) {
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) move_block(turn, true);
  } else if (at < end) {
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) move_block(turn, false);
  }
  __syncthreads();

  constexpr int chunks = side * pixel_bytes / chunk_bytes;
  const int count = chunks * min(side, out.height - left);
  for (int i = static_cast<int>(threadIdx.x); i < count; i += transpose_threads) {
    const std::uint32_t* words = &tile[i / chunks][i % chunks * chunk_words];
    store_chunk_at(out.row(left + i / chunks), top * pixel_bytes + i % chunks * chunk_bytes,
                   out.width * pixel_bytes, {{words[0], words[1], words[2], words[3]}});
  }
}

#endif

template <int pixel_bytes>
struct TransposeKernel {
  static void run_on_cpu(const Planes& planes) {
    // A tile is first copied, because the rows of a wide image may all fall into one set of the
    // processor's cache.
    constexpr int side = 64;
    const Plane in = planes.in;
    const Plane out = planes.out;
    std::uint8_t tile[side][side * pixel_bytes];
    for (int left = 0; left < in.width; left += side) {
      for (int top = 0; top < in.height; top += side) {
        const int columns = smaller(side, in.width - left);
        const int rows = smaller(side, in.height - top);
        for (int y = 0; y < rows; ++y) {
          std::memcpy(tile[y], in.row(top + y) + left * pixel_bytes, columns * pixel_bytes);
        }
        for (int x = 0; x < columns; ++x) {
          std::uint8_t* to = out.row(left + x) + top * pixel_bytes;
          for (int y = 0; y < rows; ++y) {
            std::memcpy(to + y * pixel_bytes, &tile[y][x * pixel_bytes], pixel_bytes);
          }
        }
      }
    }
  }

#ifdef __CUDACC__
  static void run_on_gpu(const Job& job) {
    constexpr int side = transposed_side<pixel_bytes>;
    launch(transpose_kernel<pixel_bytes>, job,
           dim3(divide_up(job.in.height, side), divide_up(job.in.width, side)), transpose_threads,
           job.in, job.out);
  }
#endif
};

}  // namespace cugrab::detail
