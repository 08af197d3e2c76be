#include "cugrab/flatfield.hpp"

#include <algorithm>
#include <optional>

#include "checks.hpp"
#include "launch.hpp"
#include "pixel/correction.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

/// Fills the table, and returns the mean spans.
template <class Sample>
Channels<float, 4> tabulate(const ImageSpec& in, const std::optional<ImageView>& dark,
                            const ImageView& flat, Correction<Sample>* table) {
  const int count = channels(in.format);
  const bool is_mosaic = traits(in.format).family == Family::bayer;
  std::array<double, 4> sums{};
  std::array<double, 4> lit{};
  for (int y = 0; y < in.size.height; ++y) {
    for (int at = 0; at < in.size.width * count; ++at) {
      const int black = dark ? reference_sample(*dark, at, y) : 0;
      const int span = larger(reference_sample(flat, at, y) - black, 0);
      *table++ = {static_cast<Sample>(black), static_cast<Sample>(span)};
      const int colour = is_mosaic ? y % 2 * 2 + at % 2 : at % count;
      sums[colour] += span;
      lit[colour] += span > 0 ? 1 : 0;
    }
  }
  if (lit == std::array<double, 4>{}) {
    throw InputError(
        dark ? "flatfield's flat is nowhere brighter than its dark. Are the two swapped?"
             : "flatfield's flat is black. Take it of an evenly lit surface.");
  }
  const int mosaic_colours = in.size.height > 1 ? 4 : 2;
  Channels<float, 4> means{};
  for (int place = 0; place < 4; ++place) {
    const int colour = place % (is_mosaic ? mosaic_colours : count);
    means.of[place] = static_cast<float>(sums[colour] / std::max(lit[colour], 1.0));
  }
  return means;
}

#ifdef __CUDACC__

constexpr int flatfield_threads = 128;

/// A thread corrects one chunk, for which the table has two chunks.
template <class Sample>
__global__ void flatfield_kernel(const Planes planes, const FlatConstants flat, int channels) {
  constexpr int samples = Chunk::samples<Sample>;
  constexpr int size = sizeof(Sample);
  const int total = planes.in.width * channels;
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * samples;
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  if (x >= total) return;
  const auto* table = static_cast<const std::uint8_t*>(planes.table) +
                      std::ptrdiff_t{min(y, flat.last_row)} * total * 2 * size;
  const Chunk chunk = load_chunk_at(planes.in.row(y), x * size, total * size);
  const Chunk entries[2] = {load_chunk_at(table, 2 * x * size, 2 * total * size),
                            load_chunk_at(table, 2 * x * size + chunk_bytes, 2 * total * size)};
  // The means repeat after six samples, both for a mosaic and for RGB.
  float means[6];
#pragma unroll
  for (int i = 0; i < 6; ++i) {
    const int place = channels == 1 ? y % 2 * 2 + i % 2 : (x + i % 3) % 3;
    const float even = place < 2 ? flat.means.of[0] : flat.means.of[2];
    const float odd = place < 2 ? flat.means.of[1] : flat.means.of[3];
    means[i] = place % 2 == 0 ? even : odd;
  }
  Chunk results{};
#pragma unroll
  for (int i = 0; i < samples; ++i) {
    const Chunk& pairs = entries[2 * i / samples];
    const Correction<Sample> entry{pairs.get<Sample>(2 * i % samples),
                                   pairs.get<Sample>(2 * i % samples + 1)};
    results.put(i, static_cast<Sample>(
                       flat_corrected(chunk.get<Sample>(i), entry, means[i % 6], flat.maximum)));
  }
  store_chunk_at(planes.out.row(y), x * size, total * size, results);
}

#endif

template <class Sample>
struct FlatfieldKernel {
  static constexpr bool reads_once = true;

  FlatConstants flat;
  int channels;

  void run_on_cpu(const Planes& planes) const {
    // The means repeat within this many samples, which the compiler makes whole vectors of.
    constexpr int period = 3 * 128;
    const int maximum = flat.maximum;
    const int total = planes.in.width * channels;
    std::array<std::array<float, period>, 2> means{};
    for (int i = 0; i < 2 * period; ++i) {
      means[i / period][i % period] = flat.means.of[channels == 1 ? i / period * 2 + i % 2 : i % 3];
    }
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      const auto* entries = static_cast<const Sample*>(planes.table) +
                            std::ptrdiff_t{smaller(y, flat.last_row)} * total * 2;
      const RowBytes in{planes.in.row(y)};
      std::uint8_t* __restrict out = planes.out.row(y);
      for (int left = 0; left < total; left += period) {
        for (int x = left; x < smaller(left + period, total); ++x) {
          const Correction<Sample> entry{entries[2 * x], entries[2 * x + 1]};
          const int result =
              flat_corrected(in.get<Sample>(x), entry, means[y % 2][x - left], maximum);
          store_sample(out, x, static_cast<Sample>(result));
        }
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    const int blocks =
        divide_up(job.in.width * channels, flatfield_threads * Chunk::samples<Sample>);
    launch(flatfield_kernel<Sample>, job, dim3(blocks, job.band_rows()), flatfield_threads,
           static_cast<const Planes&>(job), flat, channels);
  }
#endif
};

Plan plan_flatfield(const Device& device, const ImageSpec& in, const std::optional<ImageView>& dark,
                    const ImageView& flat) {
  require_format("flatfield", in, {Family::mono, Family::bayer, Family::rgb});
  if (dark) require_comparable("flatfield", "dark", *dark, in);
  require_comparable("flatfield", "flat", flat, in);
  const int rows = larger(flat.height(), dark ? dark->height() : 1);
  const auto samples = static_cast<std::size_t>(in.size.width) * rows * channels(in.format);
  return {in, by_pixel(in.format, [&](auto pixel) {
            using Pixel = decltype(pixel);
            using Entry = Correction<typename Pixel::Sample>;
            auto table = std::make_shared<Buffer>(device, samples * sizeof(Entry), Memory::device);
            const Channels<float, 4> means =
                tabulate({{in.size.width, rows}, in.format}, dark, flat,
                         static_cast<Entry*>(table->host(Access::write)));
            Prepared kernel = prepare(
                FlatfieldKernel<typename Pixel::Sample>{{rows - 1, max_sample(in.format), means},
                                                        Pixel::channels},
                {Role::correct, name_of<Corrector<Pixel>>});
            kernel.table = std::move(table);
            return kernel;
          })};
}

}  // namespace
}  // namespace detail

Flatfield::Flatfield(const Device& device, const ImageSpec& in, const ImageView& dark,
                     const ImageView& flat)
    : Operation("flatfield", device, in, detail::plan_flatfield(device, in, dark, flat)) {}

Flatfield::Flatfield(const Device& device, const ImageSpec& in, const ImageView& flat)
    : Operation("flatfield", device, in, detail::plan_flatfield(device, in, {}, flat)) {}

detail::StageDef detail::flatfield_stage() {
  const auto bind = [](const OptionValues& values) {
    return values.has("dark")
               ? bind_operation<Flatfield>(values.image("dark"), values.image("flat"))
               : bind_operation<Flatfield>(values.image("flat"));
  };
  StageDef stage{
      "flatfield",
      "Corrects uneven light and sensor response. The result is (v - dark) * mean / (flat - dark). "
      "The mean is taken of flat - dark in each colour, so the white balance stays. An "
      "image of one row serves every row, for line-scan cameras.",
      "Mono, Bayer, RGB",
      Flatfield::takes,
      {image_option("dark", "Names an image that was taken without light.").optional(),
       image_option("flat", "Names an image of an evenly lit surface.")},
      bind};
  stage.needs_keywords = true;
  return stage;
}

}  // namespace cugrab
