#include "cugrab/median.hpp"

#include <algorithm>
#include <array>

#include "checks.hpp"
#include "launch.hpp"
#include "pixel/rank.hpp"

#ifdef __CUDACC__
#include "sample_pair.cuh"
#include "sample_runs.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

#ifdef __CUDACC__

constexpr int median_threads = 256;
constexpr int median_half_rows = 8;
constexpr int median_margin = 8;
/// A row of a tile, with its margins, has this many runs of four samples.
constexpr int median_runs = (median_threads + 2 * median_margin) / 4;

/// Pairs each sample of the rows from `top` on with the sample half a tile below it.
template <class Sample, int rows>
__device__ __forceinline__ void load_pairs(const Plane& in, int total, int left, int top,
                                           Chunk (*pairs)[median_runs]) {
  constexpr int runs = median_runs;
  const auto thread = static_cast<int>(threadIdx.x);
  const int load_x = left + thread % runs * 4;
  const auto load = [&](bool is_whole, int j) {
    const auto half = [&](int y) {
      return load_samples<Sample, 4>(in.nearest_row(y), load_x, total, is_whole);
    };
    const auto upper = half(top + j);
    const auto lower = half(top + j + median_half_rows);
    Chunk chunk;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      chunk.word[i] =
          __byte_perm(upper.template get<Sample>(i), lower.template get<Sample>(i), 0x5410);
    }
    pairs[j][thread % runs] = chunk;
  };
  constexpr int loaders = median_threads / runs;
  if (load_x >= 0 && load_x < total && thread / runs < loaders) {
    if (is_whole_run<Sample, 4>(in, load_x, total)) {
#pragma unroll
      for (int j = 0; j < rows; j += loaders) {
        if (j + loaders <= rows || j + thread / runs < rows) load(true, j + thread / runs);
      }
    } else {
#pragma unroll 1
      for (int j = thread / runs; j < rows; j += loaders) load(false, j);
    }
  }
}

/// A thread filters one column of a tile. It works on the tile's upper and lower half at once, with
/// a sample of each in a `SamplePair`.
template <class Sample, int size>
__global__ void __launch_bounds__(median_threads) median_kernel(const Planes planes, int channels) {
  constexpr int radius = size / 2;
  constexpr int margin = median_margin;
  constexpr int rows = median_half_rows + 2 * radius;
  __shared__ Chunk pairs[rows][median_runs];
  __shared__ __align__(chunk_bytes) Sample results[2 * median_half_rows][median_threads];
  const int total = planes.in.width * channels;
  const int left = static_cast<int>(blockIdx.x) * median_threads;
  const int top = planes.band_top + static_cast<int>(blockIdx.y) * 2 * median_half_rows;
  const auto thread = static_cast<int>(threadIdx.x);

  load_pairs<Sample, rows>(planes.in, total, left - margin, top - radius, pairs);
  __syncthreads();

  if (left + thread < total) {
    using Pair = SamplePair<Sample>;
    const int channel = channels == 1 ? 0 : (left + thread) % 3;
    int columns[size];
#pragma unroll
    for (int i = 0; i < size; ++i) {
      const int x = left + thread + (i - radius) * channels;
      columns[i] = clamp(x, channel, total - channels + channel) - left + margin;
    }
    Sorted<Pair, size> window[rows];
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const auto* row = reinterpret_cast<const std::uint32_t*>(pairs[j]);
      window[j] = sorted<size>([&](int i) { return Pair{row[columns[i]]}; });
    }
    const auto put = [&](int j, Pair pair) {
      results[j][thread] = static_cast<Sample>(pair.bits);
      results[j + median_half_rows][thread] = static_cast<Sample>(pair.bits >> 16);
    };
#pragma unroll
    for (int j = 0; j < median_half_rows; j += 2) {
      const auto medians = two_medians<size>([&](int row) { return window[j + row]; });
      put(j, medians.upper);
      put(j + 1, medians.lower);
    }
  }
  __syncthreads();

  constexpr int chunks = median_threads / Chunk::samples<Sample>;
  constexpr int bytes = sizeof(Sample);
  const int height = smaller(2 * median_half_rows, planes.band_end() - top);
#pragma unroll 1
  for (int j = thread / chunks; j < height; j += median_threads / chunks) {
    const int x = thread % chunks * Chunk::samples<Sample>;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): The analyzer knows no thread's range.
    const Chunk chunk = *reinterpret_cast<const Chunk*>(&results[j][x]);
    store_chunk_at(planes.out.row(top + j), (left + x) * bytes, total * bytes, chunk);
  }
}

#endif

template <class Sample, int size>
struct MedianKernel {
  static constexpr bool reads_once = false;

  Window<Sample, MedianOfNine> window;
  int channels;

  void run_on_cpu(const Planes& planes) const {
    const int total = planes.in.width * channels;
    for (int y = planes.band_top; y < planes.band_end(); y += 2) {
      for (int left = 0; left < total; left += stretch) {
        filter_stretch(planes, left, smaller(stretch, total - left), y);
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    const dim3 grid(divide_up(job.in.width * channels, median_threads),
                    divide_up(job.band_rows(), 2 * median_half_rows));
    launch(median_kernel<Sample, size>, job, grid, median_threads, static_cast<const Planes&>(job),
           channels);
  }
#endif

 private:
  static constexpr int stretch = 3 * 512;

  /// Filters two rows. Copying their inputs first adds the border, and shows the compiler that the
  /// inputs and the results do not overlap.
  void filter_stretch(const Planes& planes, int left, int count, int y) const {
    constexpr int bytes = sizeof(Sample);
    const int step = channels;
    const int margin = size / 2 * step;
    const int begin = larger(margin - left, 0);
    const int end = margin + smaller(count + margin, planes.in.width * step - left);
    alignas(64) Sample rows[size + 1][stretch + 64];
    for (int j = 0; j <= size; ++j) {
      const std::uint8_t* row = planes.in.nearest_row(y + j - size / 2);
      std::memcpy(rows[j] + begin, row + (left - margin + begin) * bytes, (end - begin) * bytes);
      for (int i = begin - 1; i >= 0; --i) rows[j][i] = rows[j][i + step];
      for (int i = end; i < round_up(count, 32) + 2 * margin; ++i) rows[j][i] = rows[j][i - step];
    }
    alignas(64) Sample results[2][stretch];
    // A length in whole vectors spares the compiler a second copy of this long loop for the rest.
    for (int x = 0; x < divide_up(count, 32) * 32; ++x) {
      const auto medians = two_medians<size>(
          [&](int j) { return sorted<size>([&](int i) { return rows[j][x + i * step]; }); });
      results[0][x] = medians.upper;
      results[1][x] = medians.lower;
    }
    for (int j = 0; j < 2 && y + j < planes.band_end(); ++j) {
      std::memcpy(planes.out.row(y + j) + left * bytes, results[j], count * bytes);
    }
  }
};

Plan plan_median(const ImageSpec& in, int size) {
  require_format("median", in, {Family::mono, Family::rgb});
  require_odd_size("median", "size", size, 3, 5);
  const int count = channels(in.format);
  const Prepared kernel = by_sample(in.format, [&](auto sample) {
    using Sample = decltype(sample);
    const Window<Sample, MedianOfNine> window{max_sample(in.format)};
    if (size == 5) return prepare(MedianKernel<Sample, 5>{window, count});
    const Fusion fusion{Role::window, name_of<Window<Sample, MedianOfNine>>, 1};
    return prepare(MedianKernel<Sample, 3>{window, count}, count == 1 ? fusion : Fusion{});
  });
  return {in, with_halo(with_mapping(kernel, PointMapping{}), size / 2)};
}

}  // namespace
}  // namespace detail

Median::Median(const Device& device, const ImageSpec& in, int size)
    : Operation("median", device, in, detail::plan_median(in, size)) {}

detail::StageDef detail::median_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Median>(values.integer("size"));
  };
  return {"median",
          "Removes salt-and-pepper noise and keeps edges. Each sample becomes the median of the "
          "square around it.",
          "Mono, RGB",
          Median::takes,
          {choice_option("size", {"3", "5"}, "Sets the square's width.")},
          bind};
}

}  // namespace cugrab
