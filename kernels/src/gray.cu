#include "cugrab/gray.hpp"

#include "by_reader.hpp"
#include "map_kernel.hpp"
#include "pixel/colour.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Computes the luma of 8-bit colours in sums of 16 bits, of which a vector holds twice as many.
/// Each of the weights 9798, 19235 and 3735 is split into its high byte and its low byte.
template <class Reader>
struct NarrowGray : ToGray<Reader> {
  explicit NarrowGray(const ToGray<Reader>& /*map*/) {}

  CUGRAB_HOST_DEVICE void operator()(const RowBytes& in, int from, RowBytes& out, int to) const {
    const Colour c = Reader::colour(in, from);
    const auto high = static_cast<std::uint16_t>(38 * c.red + 75 * c.green + 14 * c.blue);
    const auto low = static_cast<std::uint16_t>(70 * c.red + 35 * c.green + 151 * c.blue);
    out.put(to, static_cast<std::uint8_t>(static_cast<std::uint16_t>(high + (low >> 8) + 64) >> 7));
  }
};

Plan plan_gray(const ImageSpec& in) {
  require_format("gray", in, {Family::rgb, Family::colour, Family::yuv, Family::mono});
  const FormatTraits format = traits(in.format);
  if (format.family == Family::mono) return plan_copy(in);
  const ImageSpec out{in.size, format_holding(Family::mono, format.depth)};
  return {
      out, by_reader<3>(in.format, [](auto reader) {
        using Reader = decltype(reader);
        using Map = ToGray<Reader>;
        constexpr bool has_byte_colours =
            sizeof(typename Reader::Sample) == 1 && Reader::group == 1;
        return prepare_map<Map, std::conditional_t<has_byte_colours, NarrowGray<Reader>, Map>>({});
      })};
}

}  // namespace
}  // namespace detail

Gray::Gray(const Device& device, const ImageSpec& in)
    : Operation("gray", device, in, detail::plan_gray(in)) {}

detail::StageDef detail::gray_stage() {
  return {"gray",
          "Converts an image to Mono. The result is (9798 R + 19235 G + 3735 B + 16384) >> 15, as "
          "in OpenCV, or the Y of a YUV image.",
          "RGB, BGR8, RGBa8, BGRa8, YUV422, Mono", Gray::takes};
}

}  // namespace cugrab
