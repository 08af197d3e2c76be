#include "cugrab/difference.hpp"

#include "checks.hpp"
#include "launch.hpp"
#include "pixel/correction.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

#ifdef __CUDACC__

constexpr int difference_threads = 256;

template <class Sample>
__global__ void difference_kernel(const Planes planes, int row_bytes, int last_row) {
  const int at = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * chunk_bytes;
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  if (at >= row_bytes) return;
  const auto* reference =
      static_cast<const std::uint8_t*>(planes.table) + std::ptrdiff_t{min(y, last_row)} * row_bytes;
  Chunk chunk = load_chunk_at(planes.in.row(y), at, row_bytes);
  const Chunk other = load_chunk_at(reference, at, row_bytes);
#pragma unroll
  for (int w = 0; w < chunk_words; ++w) {
    chunk.word[w] = sizeof(Sample) == 1 ? __vabsdiffu4(chunk.word[w], other.word[w])
                                        : __vabsdiffu2(chunk.word[w], other.word[w]);
  }
  store_chunk_at(planes.out.row(y), at, row_bytes, chunk);
}

#endif

template <class Sample>
struct DifferenceKernel {
  static constexpr bool reads_once = true;

  int last_row;  ///< A fused kernel reads this as its `AbsoluteDifference`.
  int samples;

  void run_on_cpu(const Planes& planes) const {
    const int count = samples;
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      const Sample* reference =
          static_cast<const Sample*>(planes.table) + std::ptrdiff_t{smaller(y, last_row)} * count;
      const std::uint8_t* in = planes.in.row(y);
      std::uint8_t* __restrict out = planes.out.row(y);
      for (int x = 0; x < count; ++x) {
        const auto a = load_sample<Sample>(in, x);
        const Sample b = reference[x];
        store_sample(out, x, static_cast<Sample>((a > b ? a : b) - (a < b ? a : b)));
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    const int chunks = divide_up(samples, Chunk::samples<Sample>);
    const int blocks = divide_up(chunks, difference_threads);
    launch(difference_kernel<Sample>, job, dim3(blocks, job.band_rows()),
           round_up(divide_up(chunks, blocks), warp_lanes), static_cast<const Planes&>(job),
           samples * static_cast<int>(sizeof(Sample)), last_row);
  }
#endif
};

Plan plan_difference(const Device& device, const ImageSpec& in, const ImageView& reference) {
  require_format("difference", in, {Family::mono, Family::bayer, Family::rgb});
  require_comparable("difference", "reference", reference, in);
  // A file may hold the input's values in wider samples, but narrower ones have another scale.
  if (bit_depth(reference.format()) < bit_depth(in.format)) {
    throw InputError("difference's reference is " + to_string(reference.format()) +
                     ", but its input is " + to_string(in.format) + ". Give them the same depth.");
  }
  const int rows = reference.height();
  const int samples = in.size.width * channels(in.format);
  return {in, by_pixel(in.format, [&](auto pixel) {
            using Sample = typename decltype(pixel)::Sample;
            Prepared kernel =
                prepare(DifferenceKernel<Sample>{rows - 1, samples},
                        {Role::correct, name_of<AbsoluteDifference<decltype(pixel)>>});
            kernel.table =
                std::make_shared<Buffer>(device, sizeof(Sample) * samples * rows, Memory::device);
            auto* entry = static_cast<Sample*>(kernel.table->host(Access::write));
            for (int y = 0; y < rows; ++y) {
              for (int x = 0; x < samples; ++x) {
                *entry++ = static_cast<Sample>(reference_sample(reference, x, y));
              }
            }
            return kernel;
          })};
}

}  // namespace
}  // namespace detail

Difference::Difference(const Device& device, const ImageSpec& in, const ImageView& reference)
    : Operation("difference", device, in, detail::plan_difference(device, in, reference)) {}

detail::StageDef detail::difference_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Difference>(values.image("reference"));
  };
  return {"difference",
          "Gives the absolute difference from a reference image, such as a good part or the empty "
          "scene.",
          "Mono, Bayer, RGB",
          Difference::takes,
          {image_option("reference", "Names an image of the input's size, or of one row.")},
          bind};
}

}  // namespace cugrab
