#include "cugrab/flip.hpp"

#include "copy_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Pixel>
struct Reverse : PixelMap<Pixel::bits, Pixel::bits> {
  static constexpr bool reverses = true;

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    constexpr int channels = Pixel::channels;
    CUGRAB_UNROLL
    for (int c = 0; c < channels; ++c) {
      out.put(to * channels + c, in.template get<typename Pixel::Sample>(from * channels + c));
    }
  }
};

Plan plan_flip(const ImageSpec& in, Axis axis) {
  require_format("flip", in, {Family::mono, Family::bayer, Family::rgb});
  if (axis == Axis::y) {
    return {{in.size, shifted_phase(in.format, 0, in.size.height - 1)},
            prepare(CopyKernel{in, 0, 0, true}, {Role::flip_y})};
  }
  return {{in.size, shifted_phase(in.format, in.size.width - 1, 0)},
          by_pixel(in.format, [](auto pixel) { return prepare_map(Reverse<decltype(pixel)>{}); })};
}

}  // namespace
}  // namespace detail

Flip::Flip(const Device& device, const ImageSpec& in, Axis axis)
    : Operation("flip", device, in, detail::plan_flip(in, axis)) {}

}  // namespace cugrab
