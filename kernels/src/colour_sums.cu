#include "colour_sums.hpp"

#include "launch.hpp"
#include "passes.hpp"
#include "pixel/colour_readers.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

namespace cugrab::detail {
namespace {

#ifdef __CUDACC__

constexpr int colour_sum_warps = 8;
constexpr int colour_sum_rows = 2;

/// A block adds up a few rows of a stretch that is one warp wide, and a thread makes one chunk of
/// luma in each. Their sums fit in 32 bits.
template <class Sample>
__global__ void __launch_bounds__(colour_sum_warps* warp_lanes)
    colour_sums_kernel(const Plane in, const Plane gray, ColourSums* total) {
  using Reader = InterleavedReader<Sample, 3>;
  constexpr int pixels = Chunk::samples<Sample>;
  constexpr int size = sizeof(Sample);
  __shared__ Stretch<3 * chunk_words> stretches[colour_sum_warps];
  __shared__ unsigned of_warps[colour_sum_warps][3];
  const int left = static_cast<int>(blockIdx.x) * warp_lanes * pixels;
  const int x = left + lane() * pixels;
  const int top = static_cast<int>(blockIdx.y * colour_sum_warps + threadIdx.y) * colour_sum_rows;
  unsigned sums[3] = {};
#pragma unroll 1
  for (int y = top; y < min(top + colour_sum_rows, in.height); ++y) {
    auto words =
        load_words(in.row(y), 3 * left * size, 3 * in.width * size, lane(), stretches[threadIdx.y]);
    if (x + pixels > in.width) {
#pragma unroll
      for (int w = 0; w < 3 * chunk_words; ++w) {
        const int bytes = clamp(3 * (in.width - x) * size - 4 * w, 0, 4);
        words.word[w] &= static_cast<unsigned>((std::uint64_t{1} << 8 * bytes) - 1);
      }
    }
#pragma unroll
    for (int n = 0; n < 3 * 3 * chunk_words; ++n) {
      // The dot product picks one colour's samples out of a word.
      const int w = n / 3;
      const int place = (n % 3 + 3 - w * 4 / size % 3) % 3;
      sums[n % 3] = size == 1 ? __dp4a(words.word[w], 0x01000001U << 8 * place, sums[n % 3])
                              : __dp2a_lo(words.word[w], 1U << 8 * place, sums[n % 3]);
    }
    if (gray.data == nullptr) continue;
    Chunk lumas{};
#pragma unroll
    for (int i = 0; i < pixels; ++i) lumas.put(i, Reader::luma(words, i));
    store_chunk_at(gray.row(y), x * size, in.width * size, lumas);
  }
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
      sums[c] += __shfl_xor_sync(~0U, sums[c], step);
    }
    if (lane() == 0) of_warps[threadIdx.y][c] = sums[c];
  }
  __syncthreads();
  if (threadIdx.y != 0 || lane() >= 3) return;
  unsigned long long sum = 0;
  for (const auto& of_warp : of_warps) sum += of_warp[lane()];
  atomicAdd(&total->of[lane()], sum);
}

#endif

template <class Sample>
struct ColourSumsKernel {
  ColourSums* total;

  void run_on_cpu(const Planes& planes) const {
    const int width = planes.in.width;
    *total = {};
    for (int y = 0; y < planes.in.height; ++y) {
      const RowBytes row{planes.in.row(y)};
      unsigned sums[3] = {};
      for (int x = 0; x < width; ++x) {
        for (int c = 0; c < 3; ++c) sums[c] += row.get<Sample>(3 * x + c);
      }
      for (int c = 0; c < 3; ++c) total->of[c] += sums[c];
      if (planes.out.data == nullptr) continue;
      std::uint8_t* __restrict gray = planes.out.row(y);
      for (int x = 0; x < width; ++x) {
        store_sample(gray, x, InterleavedReader<Sample, 3>::luma(row, x));
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    const dim3 grid(divide_up(job.in.width, warp_lanes * Chunk::samples<Sample>),
                    divide_up(job.in.height, colour_sum_warps * colour_sum_rows));
    clear(job, total, sizeof *total);
    launch(colour_sums_kernel<Sample>, job, grid, dim3(warp_lanes, colour_sum_warps), job.in,
           job.out, total);
  }
#endif
};

}  // namespace

void enqueue_colour_sums(const Job& job, int sample_bytes, ColourSums* sums, const Plane& gray) {
  sample_bytes == 1 ? enqueue_pass(ColourSumsKernel<std::uint8_t>{sums}, job, job.in, gray)
                    : enqueue_pass(ColourSumsKernel<std::uint16_t>{sums}, job, job.in, gray);
}

}  // namespace cugrab::detail
