#include "cugrab/rgb.hpp"

#include "colour_readers.hpp"
#include "map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Reader>
struct ToRgb : PixelMap<Reader::bits, 24 * sizeof(typename Reader::Sample)> {
  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    put_colour<typename Reader::Sample>(out, to, Reader::colour(in, from));
  }
};

Plan plan_rgb(const ImageSpec& in) {
  require_format("rgb", in, {Family::colour, Family::yuv, Family::mono, Family::rgb});
  const FormatTraits format = traits(in.format);
  if (format.family == Family::rgb) return plan_copy(in);
  const ImageSpec out{in.size, format_holding(Family::rgb, format.depth)};
  const auto make = [](auto reader) { return prepare_map(ToRgb<decltype(reader)>{}); };
  if (format.family != Family::mono) return {out, by_reader(in.format, make)};
  return {out, by_sample(in.format, [&](auto sample) {
            return make(InterleavedReader<decltype(sample), 1>{});
          })};
}

}  // namespace
}  // namespace detail

Rgb::Rgb(const Device& device, const ImageSpec& in)
    : Operation("rgb", device, in, detail::plan_rgb(in)) {}

}  // namespace cugrab
