#include "cugrab/sobel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/stream_state.hpp"
#include "gpu.hpp"
#include "sobel_math.hpp"

namespace cugrab {
namespace {

using detail::Plane;

template <class Sample, class NormType>
void sobel_row(const std::uint8_t* __restrict above, const std::uint8_t* __restrict here,
               const std::uint8_t* __restrict below, std::uint8_t* __restrict out, int width,
               int maximum) {
  const auto column = [&](int x) {
    return detail::Column{detail::load_sample<Sample>(above, x),
                          detail::load_sample<Sample>(here, x),
                          detail::load_sample<Sample>(below, x)};
  };
  const auto filter = [&](int left, int x, int right) {
    detail::store_sample(
        out, x,
        detail::sobel_pixel<Sample, NormType>(column(left), column(x), column(right), maximum));
  };
  const int last = width - 1;
  filter(0, 0, std::min(1, last));
  // With the borders out of the way, the compiler vectorizes this loop.
  for (int x = 1; x < last; ++x) filter(x - 1, x, x + 1);
  if (last > 0) filter(last - 1, last, last);
}

template <class Sample>
void sobel_on_cpu(const Plane& in, const Plane& out, int maximum, Norm norm) {
  const auto row =
      norm == Norm::l1 ? sobel_row<Sample, detail::L1Norm> : sobel_row<Sample, detail::L2Norm>;
  for (int y = 0; y < in.height; ++y) {
    row(in.nearest_row(y - 1), in.row(y), in.nearest_row(y + 1), out.row(y), in.width, maximum);
  }
}

}  // namespace

void sobel(const InputImage& in, const OutputImage& out, const SobelOptions& options,
           Stream& stream) {
  const PixelFormat format = in.peek().format();
  const detail::FormatTraits& traits = detail::traits(format);
  if (traits.family != detail::Family::mono) {
    throw InputError(fmt::format("sobel takes Mono8 to Mono16, not {}. {}", to_string(format),
                                 traits.family == detail::Family::rgb
                                     ? "Convert it with gray first."
                                     : "Set the camera's PixelFormat to one of those."));
  }
  const detail::Job job = detail::prepare_job("sobel", in, out, format, stream);
  if constexpr (detail::gpu::is_built) {
    if (stream.device().is_gpu()) return detail::gpu::sobel(job, traits.depth, options.norm);
  }
  const auto run = traits.depth == 8 ? sobel_on_cpu<std::uint8_t> : sobel_on_cpu<std::uint16_t>;
  detail::enqueue(stream, [run, job, maximum = detail::max_sample(format), norm = options.norm] {
    run(job.in, job.out, maximum, norm);
  });
}

}  // namespace cugrab
