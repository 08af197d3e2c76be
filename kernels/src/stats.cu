#include "cugrab/stats.hpp"

#include <algorithm>
#include <limits>

#include "colour_sums.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "launch.hpp"
#include "passes.hpp"

#ifdef __CUDACC__
#include "pixel/warp_rows.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

constexpr int bins = 256;

/// Every field starts from zero, so the minimum is stored as its distance below white.
struct Sums {
  unsigned long long sum;
  unsigned long long squared_steps;
  unsigned maximum;
  unsigned depth_below_white;
};

constexpr unsigned white = 0xFFFF;

struct Totals {
  Sums sums;
  unsigned histogram[bins];
  /// A Bayer image is also added up by each pixel's place in its 2x2 block.
  unsigned long long places[2][2];
};

/// This is the memory of a `StatsResult`.
struct StoredStats {
  Totals totals;
  ColourSums colours;
};

CUGRAB_HOST_DEVICE unsigned square(unsigned step) { return step * step; }

/// Returns the row two below `y`, or row `y` itself at the bottom of the image.
CUGRAB_HOST_DEVICE const std::uint8_t* row_below(const Plane& in, int y) {
  return in.row(y + 2 < in.height ? y + 2 : y);
}

template <class Wide>
struct Tally {
  Wide sum = 0;
  Wide squared_steps = 0;
  int minimum = white;
  int maximum = 0;

  CUGRAB_HOST_DEVICE void add_level(int sample, unsigned count) {
    sum += static_cast<Wide>(sample) * count;
    minimum = smaller(minimum, sample);
    maximum = larger(maximum, sample);
  }

  /// Adds the squared differences between a sample and the samples two to its right and two below
  /// it. Returns the sample.
  template <class Sample>
  CUGRAB_HOST_DEVICE int add_steps(const Plane& in, int x, int y) {
    const unsigned sample = load_sample<Sample>(in.row(y), x);
    const unsigned right = load_sample<Sample>(in.row(y), x + 2 < in.width ? x + 2 : x);
    const unsigned below = load_sample<Sample>(row_below(in, y), x);
    squared_steps += Wide{square(right - sample)} + square(below - sample);
    return static_cast<int>(sample);
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE Sums sums() const {
    return {sum, squared_steps, static_cast<unsigned>(maximum),
            white - static_cast<unsigned>(minimum)};
  }
};

template <class Sample>
CUGRAB_HOST_DEVICE int bin_of(int sample, int shift) {
  return sizeof(Sample) == 1 ? sample : smaller(sample >> shift, bins - 1);
}

#ifdef __CUDACC__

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

#endif

/// Returns the sum of the squared differences between the samples of two rows.
template <class Sample>
unsigned long long squared_steps(const std::uint8_t* a, const std::uint8_t* b, int count) {
  // A row of 8-bit samples cannot overflow 32 bits.
  std::conditional_t<sizeof(Sample) == 1, unsigned, unsigned long long> sum = 0;
  for (int x = 0; x < count; ++x) {
    // A processor multiplies and adds 16-bit steps in one instruction.
    using Step = std::conditional_t<sizeof(Sample) == 1, std::int16_t, unsigned>;
    const auto step = static_cast<Step>(load_sample<Sample>(a, x) - load_sample<Sample>(b, x));
    sum += step * step;
  }
  return sum;
}

template <class Sample>
struct StatsKernel {
  static constexpr bool reads_once = false;

  int shift;
  bool is_mosaic;

  void run_on_cpu(const Planes& planes) const {
    const Plane in = planes.in;
    Totals totals{};
    Tally<unsigned long long> tally;
    // Neighbours are often equal, so they are counted apart and need not wait for one another. The
    // levels of 8-bit samples then follow from these counts.
    unsigned apart[2][4][bins] = {};
    for (int y = 0; y < in.height; ++y) {
      const RowBytes row{in.row(y)};
      count_row(row, in.width, apart[y % 2]);
      if constexpr (sizeof(Sample) == 2) add_levels(row, in.width, tally, totals.places[y % 2]);
      tally.squared_steps +=
          squared_steps<Sample>(row.data, row_below(in, y), in.width) +
          squared_steps<Sample>(row.data, row.data + 2 * sizeof(Sample), in.width - 2);
    }
    for (int n = 0; n < 2 * 4 * bins; ++n) {
      const int bin = n / 8;
      const unsigned count = apart[n / 4 % 2][n % 4][bin];
      totals.histogram[bin] += count;
      if (sizeof(Sample) == 2 || count == 0) continue;
      tally.add_level(bin, count);
      totals.places[n / 4 % 2][n % 2] += std::uint64_t{count} * bin;
    }
    totals.sums = tally.sums();
    if (!is_mosaic) std::memset(totals.places, 0, sizeof totals.places);
    std::memcpy(planes.out.data, &totals, sizeof totals);
  }

  void count_row(RowBytes row, int width, unsigned (*apart)[bins]) const {
    const auto count = [&, by = shift](int x, int i) {
      ++apart[i][bin_of<Sample>(row.get<Sample>(x + i), by)];
    };
    int x = 0;
    for (; x + 4 <= width; x += 4) {
      for (int i = 0; i < 4; ++i) count(x, i);
    }
    for (int i = 0; i < width - x; ++i) count(x, i);
  }

  static void add_levels(RowBytes row, int width, Tally<unsigned long long>& tally,
                         unsigned long long* columns) {
    Sample minimum = std::numeric_limits<Sample>::max();
    Sample maximum = 0;
    unsigned sum = 0;
    unsigned of_odd_columns = 0;
    for (int x = 0; x < width; ++x) {
      const auto sample = row.get<Sample>(x);
      sum += sample;
      of_odd_columns += sample & -(x & 1);
      minimum = sample < minimum ? sample : minimum;
      maximum = sample > maximum ? sample : maximum;
    }
    tally.sum += sum;
    tally.minimum = smaller(tally.minimum, minimum);
    tally.maximum = larger(tally.maximum, maximum);
    columns[0] += sum - of_odd_columns;
    columns[1] += of_odd_columns;
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    static_assert(stats_threads == bins);
    // Blocks contend when they add their histograms to the total, so this launches only as many
    // blocks as fill a GPU.
    constexpr int gpu_filling_blocks = 256;
    const int blocks = divide_up(job.in.width, stats_threads * Chunk::samples<Sample>);
    const int rows = std::min(divide_up(job.in.height * blocks, gpu_filling_blocks), 32);
    clear(job, job.out.data, sizeof(Totals));
    launch(is_mosaic ? stats_kernel<Sample, true> : stats_kernel<Sample, false>, job,
           dim3(blocks, divide_up(job.in.height, rows)), dim3(stats_threads, stats_rows), job.in,
           reinterpret_cast<Totals*>(job.out.data), shift, rows);
  }
#endif
};

/// Adds up an RGB image's colours, and then measures its luma.
template <class Sample>
struct ColourStatsPasses {
  StatsKernel<Sample> of_luma;
  std::ptrdiff_t pitch;

  void enqueue(const Job& job) const {
    const Plane luma{job.workspace, pitch, job.in.width, job.in.height};
    enqueue_colour_sums(job, sizeof(Sample), &reinterpret_cast<StoredStats*>(job.out.data)->colours,
                        luma);
    enqueue_pass(of_luma, job, luma, job.out);
  }
};

Prepared prepare_stats(const ImageSpec& in) {
  require_format("stats", in, {Family::mono, Family::bayer, Family::rgb});
  const FormatTraits format = traits(in.format);
  return by_sample(in.format, [&](auto sample) {
    using Sample = decltype(sample);
    const StatsKernel<Sample> kernel{format.depth - 8, format.family == Family::bayer};
    if (format.family != Family::rgb) return prepare(kernel);
    const ImageSpec luma{in.size, format_holding(Family::mono, format.depth)};
    Prepared passes = prepare_passes(
        ColourStatsPasses<Sample>{kernel, static_cast<std::ptrdiff_t>(aligned_pitch(luma))}, 2,
        aligned_bytes(luma));
    passes.reads_once = true;
    return passes;
  });
}

std::optional<std::array<double, 3>> colour_means(const StoredStats& stored, const ImageSpec& in) {
  const FormatTraits format = traits(in.format);
  if (format.family == Family::mono) return std::nullopt;
  std::array<double, 3> sums{};
  std::array<double, 3> counts{};
  for (int place = 0; place < 4 && format.family == Family::bayer; ++place) {
    const std::size_t colour = std::string_view("RGB").find(format.order[place]);
    const int x = place % 2;
    const int y = place / 2;
    const int pixels = divide_up(in.size.width - x, 2) * divide_up(in.size.height - y, 2);
    sums[colour] += static_cast<double>(stored.totals.places[y][x]);
    counts[colour] += pixels;
  }
  for (std::size_t colour = 0; colour < 3; ++colour) {
    if (format.family == Family::rgb) {
      sums[colour] = static_cast<double>(stored.colours.of[colour]);
      counts[colour] = static_cast<double>(in.size.width) * in.size.height;
    }
    sums[colour] /= std::max(counts[colour], 1.0);
  }
  return sums;
}

}  // namespace

std::vector<ArraySpec> stats_arrays() {
  return {{"totals", {static_cast<std::int64_t>(sizeof(StoredStats))}, ElementType::u8}};
}

}  // namespace detail

StatsResult::StatsResult(const Device& device)
    : totals_(device, detail::stats_arrays(), Memory::staged) {}

ImageStats StatsResult::get() const {
  ImageStats stats;
  if (input_.size.width == 0) return stats;
  const auto& stored = *static_cast<const detail::StoredStats*>(totals_.host().data);
  const auto& [sums, histogram, places] = stored.totals;
  const double width = input_.size.width;
  const double height = input_.size.height;
  const double steps = std::max(width - 2, 0.0) * height + std::max(height - 2, 0.0) * width;
  stats.minimum = static_cast<int>(detail::white - sums.depth_below_white);
  stats.maximum = static_cast<int>(sums.maximum);
  stats.mean = static_cast<double>(sums.sum) / (width * height);
  stats.sharpness = static_cast<double>(sums.squared_steps) / std::max(steps, 1.0);
  std::copy(std::begin(histogram), std::end(histogram), stats.histogram.begin());
  stats.channels = detail::colour_means(stored, input_);
  return stats;
}

Stats::Stats(const Device& device, const ImageSpec& in)
    : launcher_("stats", device, in, detail::prepare_stats(in)) {}

void Stats::operator()(const InputImage& in, StatsResult& result, OptionalStream stream) const {
  launcher_.with_stream(in, stream, [&](Stream& on) {
    launcher_.require_device(result.totals_.device());
    auto* totals = static_cast<std::uint8_t*>(
        detail::Internals::totals_for(result, launcher_.input()).on(on, Access::write));
    launcher_.enqueue(in, {totals, 0, 0, 0}, on);
  });
}

ImageStats stats(const InputImage& in) {
  const Device device = detail::device_for({}, in, in);
  StatsResult result(device);
  Stats(device, in.peek().spec())(in, result);
  return result.get();
}

detail::StageDef detail::stats_stage() {
  const auto bind = [](const OptionValues& values) {
    return BoundStage{StatsOutput{values.text("name")}};
  };
  return {"stats",
          "Measures the minimum, the maximum, the mean, a histogram of 256 bins and the sharpness, "
          "and passes the image on unchanged. Sharpness is the mean squared difference between "
          "pixels that are two apart. An RGB image is measured by its luma. For RGB and Bayer, "
          "channels also gives "
          "each colour's mean.",
          "Mono, Bayer, RGB",
          Takes::unpacked,
          {text_option("name", "Names the output that holds the statistics.").by_default("stats")},
          bind,
          Gives::stats};
}

}  // namespace cugrab
