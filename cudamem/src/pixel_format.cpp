#include "cugrab/pixel_format.hpp"

#include <fmt/format.h>

#include <array>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab {
namespace detail {
namespace {

// Within a family, by rising depth.
constexpr std::array<FormatTraits, 14> table{{
    {PixelFormat::mono8, "Mono8", Family::mono, 8, ""},
    {PixelFormat::mono10, "Mono10", Family::mono, 10, ""},
    {PixelFormat::mono12, "Mono12", Family::mono, 12, ""},
    {PixelFormat::mono14, "Mono14", Family::mono, 14, ""},
    {PixelFormat::mono16, "Mono16", Family::mono, 16, ""},
    {PixelFormat::bayer_gr8, "BayerGR8", Family::bayer, 8, "GRBG"},
    {PixelFormat::bayer_rg8, "BayerRG8", Family::bayer, 8, "RGGB"},
    {PixelFormat::bayer_gb8, "BayerGB8", Family::bayer, 8, "GBRG"},
    {PixelFormat::bayer_bg8, "BayerBG8", Family::bayer, 8, "BGGR"},
    {PixelFormat::rgb8, "RGB8", Family::rgb, 8, ""},
    {PixelFormat::rgb10, "RGB10", Family::rgb, 10, ""},
    {PixelFormat::rgb12, "RGB12", Family::rgb, 12, ""},
    {PixelFormat::rgb14, "RGB14", Family::rgb, 14, ""},
    {PixelFormat::rgb16, "RGB16", Family::rgb, 16, ""},
}};

}  // namespace

const FormatTraits& traits(PixelFormat format) {
  static constexpr FormatTraits unknown{};
  for (const FormatTraits& entry : table) {
    if (entry.format == format) return entry;
  }
  return unknown;
}

PixelFormat format_holding(Family family, int depth) {
  for (const FormatTraits& entry : table) {
    if (entry.family == family && entry.depth >= depth) return entry.format;
  }
  throw InputError(fmt::format("no pixel format holds {} bits a sample; the most is 16.", depth));
}

}  // namespace detail

int bit_depth(PixelFormat format) { return detail::traits(format).depth; }

int channels(PixelFormat format) {
  switch (detail::traits(format).family) {
    case detail::Family::unknown: return 0;
    case detail::Family::rgb: return 3;
    default: return 1;
  }
}

std::string to_string(PixelFormat format) {
  const std::string_view name = detail::traits(format).name;
  return name.empty() ? fmt::format("0x{:08X}", static_cast<std::uint32_t>(format))
                      : std::string(name);
}

std::vector<PixelFormat> pixel_formats() {
  std::vector<PixelFormat> formats;
  formats.reserve(detail::table.size());
  for (const auto& entry : detail::table) formats.push_back(entry.format);
  return formats;
}

}  // namespace cugrab
