#include "cugrab/stats.hpp"

#include <algorithm>
#include <limits>

#include "colour_sums.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "launch.hpp"
#include "passes.hpp"
#include "stats_totals.hpp"

#ifdef __CUDACC__
#include "stats_kernel.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

using namespace statistics;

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
