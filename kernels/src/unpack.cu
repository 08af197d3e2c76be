#include "cugrab/unpack.hpp"

#include "gather_kernel.hpp"
#include "map_kernel.hpp"
#include "pixel/unpack.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Unpacks rows that may start inside a byte.
template <class Map>
struct RaggedUnpacker : PlainSampler<PixelType<std::uint16_t, 1>> {
  static CUGRAB_HOST_DEVICE Samples pixel(const Plane& in, int x, int y) {
    const std::ptrdiff_t before = in.pitch == 0 ? std::ptrdiff_t{y} * in.width : 0;
    return {{Map::sample(RowBytes{in.row(y)}, before + x)}};
  }
};

template <int depth, Packing packing>
Prepared prepare_unpacker(const ImageSpec& in) {
  using Map = Unpacker<depth, packing == Packing::stream>;
  return dense_pitch(in) == 0 ? with_mapping(prepare_gather(RaggedUnpacker<Map>{}), PointMapping{})
                              : prepare_map(Map{});
}

template <Packing packing>
Prepared prepare_unpacker(const ImageSpec& in) {
  return bit_depth(in.format) == 10 ? prepare_unpacker<10, packing>(in)
                                    : prepare_unpacker<12, packing>(in);
}

Prepared prepare_mipi_unpacker(const ImageSpec& in) {
  require_whole_groups(in);
  return bit_depth(in.format) == 10 ? prepare_map(MipiUnpacker<10>{})
                                    : prepare_map(MipiUnpacker<12>{});
}

Plan plan_unpack(const ImageSpec& in) {
  const FormatTraits format = traits(in.format);
  const ImageSpec out{in.size, plain_format(in.format)};
  require_format("unpack", out, {Family::mono, Family::bayer, Family::rgb, Family::real});
  switch (format.packing) {
    case Packing::stream: return {out, prepare_unpacker<Packing::stream>(in)};
    case Packing::pairs: return {out, prepare_unpacker<Packing::pairs>(in)};
    case Packing::mipi: return {out, prepare_mipi_unpacker(in)};
    case Packing::big_endian: return {out, prepare_samples<std::uint16_t>(SwapBytes{}, in.format)};
    case Packing::none: break;
  }
  return plan_copy(in);
}

}  // namespace
}  // namespace detail

Unpack::Unpack(const Device& device, const ImageSpec& in)
    : Operation("unpack", device, in, detail::plan_unpack(in)) {}

detail::StageDef detail::unpack_stage() {
  return {"unpack",
          "Unpacks packed or big-endian samples into 16-bit words, with their values unchanged.",
          "Any", Takes::unpacked};
}

}  // namespace cugrab
