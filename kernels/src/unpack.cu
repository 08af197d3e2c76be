#include "cugrab/unpack.hpp"

#include "gather_kernel.hpp"
#include "map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <int depth, Packing packing>
struct Unpacker : PixelMap<packing == Packing::stream ? depth : 12, 16> {
  template <class In, class Index>
  static CUGRAB_HOST_DEVICE std::uint16_t sample(const In& in, Index i) {
    const auto byte = [&](Index at) -> unsigned { return in.template get<std::uint8_t>(at); };
    if constexpr (packing == Packing::stream) {
      const Index bit = i * depth;
      const unsigned both = byte(bit / 8) | byte(bit / 8 + 1) << 8U;
      return static_cast<std::uint16_t>(both >> bit % 8 & ((1U << depth) - 1));
    } else {
      constexpr unsigned low_bits = depth - 8;
      const unsigned low = byte(i / 2 * 3 + 1) >> i % 2 * 4 & ((1U << low_bits) - 1);
      return static_cast<std::uint16_t>(byte(i / 2 * 3 + i % 2 * 2) << low_bits | low);
    }
  }

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    out.put(to, sample(in, from));
  }
};

/// For rows that need not start on a byte.
template <class Map>
struct RaggedUnpacker : PlainSampler<PixelType<std::uint16_t, 1>> {
  static CUGRAB_HOST_DEVICE void pixel(const Planes& planes, int x, int y, int* samples) {
    const Plane& in = planes.in;
    const std::ptrdiff_t before = in.pitch == 0 ? std::ptrdiff_t{y} * in.width : 0;
    samples[0] = Map::sample(RowBytes{in.row(y)}, before + x);
  }
};

struct SwapBytes {
  CUGRAB_HOST_DEVICE unsigned operator()(unsigned word) const { return word << 8U | word >> 8U; }
};

template <int depth, Packing packing>
Prepared prepare_unpacker(const ImageSpec& in) {
  using Map = Unpacker<depth, packing>;
  return dense_pitch(in) == 0 ? prepare_gather(RaggedUnpacker<Map>{}) : prepare_map(Map{});
}

template <Packing packing>
Prepared prepare_unpacker(const ImageSpec& in) {
  return bit_depth(in.format) == 10 ? prepare_unpacker<10, packing>(in)
                                    : prepare_unpacker<12, packing>(in);
}

Plan plan_unpack(const ImageSpec& in) {
  const FormatTraits format = traits(in.format);
  const ImageSpec out{in.size, plain_format(in.format)};
  require_format("unpack", out, {Family::mono, Family::bayer, Family::rgb, Family::real});
  switch (format.packing) {
    case Packing::stream: return {out, prepare_unpacker<Packing::stream>(in)};
    case Packing::pairs: return {out, prepare_unpacker<Packing::pairs>(in)};
    case Packing::big_endian: return {out, prepare_samples<std::uint16_t>(SwapBytes{}, in.format)};
    case Packing::none: break;
  }
  return plan_copy(in);
}

}  // namespace
}  // namespace detail

Unpack::Unpack(const Device& device, const ImageSpec& in)
    : Operation("unpack", device, in, detail::plan_unpack(in)) {}

}  // namespace cugrab
