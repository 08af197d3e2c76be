#include "cugrab/gray.hpp"

#include <fmt/format.h>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/stream_state.hpp"
#include "gpu.hpp"
#include "gray_math.hpp"

namespace cugrab {
namespace {

template <class Sample>
void gray_on_cpu(detail::Plane in, detail::Plane out) {
  for (int y = 0; y < in.height; ++y) {
    const std::uint8_t* source = in.row(y);
    std::uint8_t* target = out.row(y);
    for (int x = 0; x < in.width; ++x) {
      const auto channel = [&](int c) { return detail::load_sample<Sample>(source, 3 * x + c); };
      detail::store_sample(target, x, detail::luma<Sample>(channel(0), channel(1), channel(2)));
    }
  }
}

}  // namespace

PixelFormat gray_format(PixelFormat format) {
  if (detail::traits(format).family != detail::Family::rgb) {
    throw InputError(fmt::format(
        "gray takes RGB8 to RGB16, not {}. Set the camera's PixelFormat to one of those.",
        to_string(format)));
  }
  return detail::format_holding(detail::Family::mono, bit_depth(format));
}

void gray(const InputImage& in, const OutputImage& out, Stream& stream) {
  const PixelFormat format = gray_format(in.peek().format());
  const detail::Job job = detail::prepare_job("gray", in, out, format, stream);
  if constexpr (detail::gpu::is_built) {
    if (stream.device().is_gpu()) return detail::gpu::gray(job, bit_depth(format));
  }
  const auto run = bit_depth(format) == 8 ? gray_on_cpu<std::uint8_t> : gray_on_cpu<std::uint16_t>;
  detail::enqueue(stream, [run, job] { run(job.in, job.out); });
}

}  // namespace cugrab
