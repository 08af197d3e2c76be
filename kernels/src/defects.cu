#include "cugrab/defects.hpp"

#include <algorithm>

#include "gather_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

/// The table has a byte a pixel, with a bit for each neighbour that is to stand in for it.
constexpr int neighbours = 8;

CUGRAB_HOST_DEVICE int place_of(int neighbour) { return neighbour < 4 ? neighbour : neighbour + 1; }
CUGRAB_HOST_DEVICE int step_x(int neighbour) { return place_of(neighbour) % 3 - 1; }
CUGRAB_HOST_DEVICE int step_y(int neighbour) { return place_of(neighbour) / 3 - 1; }

template <class Pixel>
struct Mender : PlainSampler<Pixel> {
  int reach;

  CUGRAB_HOST_DEVICE void pixel(const Planes& planes, int x, int y, int* samples) const {
    const Plane& in = planes.in;
    const unsigned sound =
        static_cast<const std::uint8_t*>(planes.table)[std::ptrdiff_t{y} * in.width + x];
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      const auto at = [&](int dx, int dy) {
        return load_sample<typename Pixel::Sample>(in.row(y + dy), (x + dx) * Pixel::channels + c);
      };
      int sum = 0;
      int count = 0;
      for (int n = 0; sound >> n != 0; ++n) {
        if ((sound >> n & 1U) == 0) continue;
        sum += at(reach * step_x(n), reach * step_y(n));
        ++count;
      }
      samples[c] = count == 0 ? at(0, 0) : (sum + count / 2) / count;
    }
  }
};

void tabulate(const ImageView& map, int reach, std::uint8_t* table) {
  const std::size_t pixel_bytes = row_bytes(1, map.format());
  const auto is_sound = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= map.width() || y >= map.height()) return false;
    const std::uint8_t* pixel = map.row(y) + x * pixel_bytes;
    return std::all_of(pixel, pixel + pixel_bytes, [](std::uint8_t byte) { return byte == 0; });
  };
  for (int y = 0; y < map.height(); ++y) {
    for (int x = 0; x < map.width(); ++x) {
      unsigned sound = 0;
      for (int n = 0; n < neighbours && !is_sound(x, y); ++n) {
        sound |= is_sound(x + reach * step_x(n), y + reach * step_y(n)) ? 1U << n : 0;
      }
      *table++ = static_cast<std::uint8_t>(sound);
    }
  }
}

Plan plan_defects(const Device& device, const ImageSpec& in, const ImageView& map) {
  require_format("defects", in, {Family::mono, Family::bayer, Family::rgb});
  require_reference("defects", "map", map, in);
  const int reach = traits(in.format).family == Family::bayer ? 2 : 1;
  Prepared kernel = by_pixel(in.format, [&](auto pixel) {
    return prepare_gather(Mender<decltype(pixel)>{{}, reach});
  });
  kernel.table =
      std::make_shared<Buffer>(device, dense_bytes({in.size, PixelFormat::mono8}), Memory::device);
  tabulate(map, reach, static_cast<std::uint8_t*>(kernel.table->host(Access::write)));
  return {in, kernel};
}

}  // namespace
}  // namespace detail

Defects::Defects(const Device& device, const ImageSpec& in, const ImageView& map)
    : Operation("defects", device, in, detail::plan_defects(device, in, map)) {}

}  // namespace cugrab
