#include "cugrab/bin.hpp"

#include <algorithm>

#include "launch.hpp"
#include "rounded_mean.hpp"

#ifdef __CUDACC__
#include "halving_kernel.cuh"
#include "sample_runs.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

constexpr int max_bin_size = 32;

/// The samples of one colour are `across` samples apart in a row, and `down` rows apart.
struct Binning {
  int size;
  int across;
  int down;
  int channels;
  RoundedMean mean;

  /// Returns the first of the input's rows that make the result's row `y`.
  [[nodiscard]] CUGRAB_HOST_DEVICE int first_row(int y) const {
    return (y & -down) * size + (y & (down - 1));
  }

  /// Returns how many results a stretch can make from this many samples. They are whole pixels, and
  /// the next stretch starts on a chunk.
  [[nodiscard]] int results_from(int samples) const {
    const int step = across == 3 ? 48 : 16;
    return samples / size / step * step;
  }
};

template <class Sample>
using ColumnSum = std::conditional_t<sizeof(Sample) == 1, std::uint16_t, std::uint32_t>;

#ifdef __CUDACC__

constexpr int bin_threads = 256;

/// Adds up the rows that make the result's row `y`, for the chunk that starts at byte `at`.
template <class Sample>
__device__ __forceinline__ Words<2 * chunk_words> column_sums(const Plane& in,
                                                              const Binning& binning, int y,
                                                              int at) {
  constexpr int bytes = sizeof(Sample);
  const int end = in.width * binning.channels * bytes;
  const std::uint8_t* row = in.row(binning.first_row(y));
  Words<2 * chunk_words> sums{};
  const auto add = [&](const Chunk& chunk) {
#pragma unroll
    for (int w = 0; w < 2 * chunk_words; ++w) {
      constexpr unsigned halves[2][2] = {{0x4140, 0x4342}, {0x4410, 0x4432}};
      sums.word[w] += __byte_perm(chunk.word[w / 2], 0, halves[bytes - 1][w % 2]);
    }
  };
  const std::ptrdiff_t step = in.pitch * binning.down;
  if (at + chunk_bytes > end || !is_chunk_aligned(in)) {
#pragma unroll 1
    for (int j = 0; j < binning.size; ++j) add(load_ragged(row + j * step, at, end));
    return sums;
  }
#pragma unroll 1
  for (int first = 0; first < binning.size; first += 4) {
    Chunk chunks[4] = {};
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (first + j < binning.size) chunks[j] = load_aligned(row + (first + j) * step + at);
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (first + j < binning.size) add(chunks[j]);
    }
  }
  return sums;
}

/// A block makes a stretch of one row. Its threads first add up a chunk's columns each.
template <class Sample>
__global__ void __launch_bounds__(bin_threads)
    bin_kernel(const Planes planes, const Binning binning, int stretch) {
  constexpr int bytes = sizeof(Sample);
  __shared__ Words<2 * chunk_words> columns[bin_threads];
  const int total = planes.out.width * binning.channels;
  const int left = static_cast<int>(blockIdx.x) * stretch;
  const int count = min(stretch, total - left);
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  const int own = static_cast<int>(threadIdx.x) * chunk_bytes;

  if (own < count * binning.size * bytes) {
    columns[threadIdx.x] =
        column_sums<Sample>(planes.in, binning, y, left * binning.size * bytes + own);
  }
  __syncthreads();

  // Neighbouring threads make neighbouring samples, which keeps them apart in shared memory.
  const unsigned reciprocal = binning.across == 3 ? 21846 : 65536 >> (binning.across - 1);
  std::uint8_t* out = planes.out.row(y) + left * bytes;
  for (auto first = static_cast<int>(threadIdx.x); first < count; first += 4 * bin_threads) {
    const ColumnSum<Sample>* from[4];
    unsigned sums[4] = {};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int x = min(first + i * bin_threads, count - 1);
      from[i] = reinterpret_cast<const ColumnSum<Sample>*>(columns) + x +
                (x * reciprocal >> 16) * binning.across * (binning.size - 1);
    }
#pragma unroll 2
    for (int k = 0; k < binning.size * binning.across; k += binning.across) {
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[i] += from[i][k];
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int x = first + i * bin_threads;
      if (x < count) store_sample(out, x, static_cast<Sample>(binning.mean(sums[i])));
    }
  }
}

#endif

template <class Sample>
struct BinKernel {
  static constexpr bool reads_once = true;

  Binning binning;

  void run_on_cpu(const Planes& planes) const {
    constexpr int room = 6144;
    const Binning own = binning;
    const int total = planes.out.width * own.channels;
    const int stretch = own.results_from(room);
    alignas(64) ColumnSum<Sample> columns[room] = {};
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      for (int left = 0; left < total; left += stretch) {
        const int count = smaller(stretch, total - left);
        const auto row = [&](int j) {
          return RowBytes{planes.in.row(own.first_row(y) + j * own.down) +
                          left * own.size * sizeof(Sample)};
        };
        const RowBytes first = row(0);
        for (int j = 1; j < own.size; ++j) {
          const RowBytes next = row(j);
          for (int x = 0; x < count * own.size; ++x) {
            columns[x] = static_cast<ColumnSum<Sample>>(
                (j == 1 ? first.get<Sample>(x) : columns[x]) + next.get<Sample>(x));
          }
        }
        add_across(columns, count, planes.out.row(y) + left * sizeof(Sample));
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    if (binning.size == 2) {
      constexpr std::array by_step{launch_halving<Sample, 1>, launch_halving<Sample, 2>,
                                   launch_halving<Sample, 3>};
      return by_step.at(binning.across - 1)(job, binning.channels, binning.down);
    }
    const int stretch = binning.results_from(bin_threads * Chunk::samples<Sample>);
    launch(bin_kernel<Sample>, job,
           dim3(divide_up(job.out.width * binning.channels, stretch), job.band_rows()), bin_threads,
           static_cast<const Planes&>(job), binning, stretch);
  }
#endif

 private:
  void add_across(const ColumnSum<Sample>* columns, int count, std::uint8_t* __restrict out) const {
    const Binning own = binning;
    const auto add = [&](int across, int size, const auto& mean) {
      for (int x = 0; x < count / across; ++x) {
        for (int c = 0; c < across; ++c) {
          unsigned sum = 0;
          for (int k = 0; k < size; ++k) sum += columns[(x * size + k) * across + c];
          store_sample(out, x * across + c, static_cast<Sample>(mean(sum)));
        }
      }
    };
    // With constant strides, the compiler vectorizes the most common size.
    const auto quarter = [](unsigned sum) { return (sum + 2) / 4; };
    if (own.size != 2)
      return own.across == 1 ? add(1, own.size, own.mean) : add(own.across, own.size, own.mean);
    if (own.across == 1) return add(1, 2, quarter);
    own.across == 2 ? add(2, 2, quarter) : add(3, 2, quarter);
  }
};

Plan plan_bin(const ImageSpec& in, int size) {
  require_format("bin", in, {Family::mono, Family::bayer, Family::rgb});
  require_range("bin", "a size", size, 1, max_bin_size);
  if (size == 1) return plan_copy(in);
  const int period = traits(in.format).family == Family::bayer ? 2 : 1;
  const int block = period * size;
  if (in.size.width < block || in.size.height < block) {
    throw InputError("bin needs at least " + to_string(Size{block, block}) +
                     " pixels at that size, but the image is " + to_string(in) + ".");
  }
  const int count = channels(in.format);
  const Binning binning{size, period * count, period, count, RoundedMean(size * size)};
  const Prepared kernel = by_sample(
      in.format, [&](auto sample) { return prepare(BinKernel<decltype(sample)>{binning}); });
  const double scale = size;
  return {{{in.size.width / block * period, in.size.height / block * period}, in.format},
          with_halo(with_mapping(kernel, {{scale, 0, 0}, {0, scale, 0}}), 0)};
}

}  // namespace
}  // namespace detail

Bin::Bin(const Device& device, const ImageSpec& in, int size)
    : Operation("bin", device, in, detail::plan_bin(in, size)) {}

detail::StageDef detail::bin_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Bin>(values.integer("size"));
  };
  return {"bin",
          "Shrinks an image, by taking the mean of each square block. A Bayer image is binned "
          "colour by colour. Rows and columns that do not fill a block are left out.",
          "Mono, Bayer, RGB",
          Bin::takes,
          {integer_option("size", "Sets the block's width, from 1 to 32.").such_as("2")},
          bind};
}

}  // namespace cugrab
