#include "cugrab/gray.hpp"

#include "colour_readers.hpp"
#include "map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Reader>
struct ToGray : PixelMap<Reader::bits, 8 * sizeof(typename Reader::Sample)> {
  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    out.put(to, Reader::luma(in, from));
  }
};

Plan plan_gray(const ImageSpec& in) {
  require_format("gray", in, {Family::rgb, Family::colour, Family::yuv, Family::mono});
  const FormatTraits format = traits(in.format);
  if (format.family == Family::mono) return plan_copy(in);
  const ImageSpec out{in.size, format_holding(Family::mono, format.depth)};
  const auto make = [](auto reader) { return prepare_map(ToGray<decltype(reader)>{}); };
  if (format.family != Family::rgb) return {out, by_reader(in.format, make)};
  return {out, by_sample(in.format, [&](auto sample) {
            return make(InterleavedReader<decltype(sample), 3>{});
          })};
}

}  // namespace
}  // namespace detail

Gray::Gray(const Device& device, const ImageSpec& in)
    : Operation("gray", device, in, detail::plan_gray(in)) {}

}  // namespace cugrab
