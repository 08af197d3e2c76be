#include "cugrab/fill.hpp"

#include "gather_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Pixel>
struct Constant : PlainSampler<Pixel> {
  int value;

  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const Plane& /*in*/, int /*x*/, int /*y*/) const {
    typename Pixel::Samples samples{};
    for (int& sample : samples.of) sample = value;
    return samples;
  }
};

}  // namespace
}  // namespace detail

void fill(const OutputImage& out, int value, OptionalStream stream) {
  using namespace detail;
  const PixelFormat format = out.peek().format();
  require_format("fill", out.peek().spec(), {Family::mono, Family::bayer, Family::rgb});
  require_range("fill", "a value", value, 0, max_sample(format));
  const Prepared kernel = by_pixel(format, [&](auto pixel) {
    return prepare_gather(Constant<decltype(pixel)>{{}, value});
  });
  with_stream(stream, device_for(stream, out, out), [&](Stream& on) {
    out.require_usable_on(on);
    kernel.enqueue(kernel.constants.data(),
                   {{{}, as_plane(out.on(on)), nullptr}, Reads::cached, &on, "fill"});
  });
}

}  // namespace cugrab
