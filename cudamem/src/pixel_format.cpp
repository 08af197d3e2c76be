#include "cugrab/pixel_format.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab {
namespace detail {
namespace {

// Within a family, the unpacked formats come first, by rising depth.
constexpr std::array<FormatTraits, 63> table{{
    {PixelFormat::mono8, "Mono8", Family::mono, 8, ""},
    {PixelFormat::mono10, "Mono10", Family::mono, 10, ""},
    {PixelFormat::mono12, "Mono12", Family::mono, 12, ""},
    {PixelFormat::mono14, "Mono14", Family::mono, 14, ""},
    {PixelFormat::mono16, "Mono16", Family::mono, 16, ""},
    {PixelFormat::mono10p, "Mono10p", Family::mono, 10, "", Packing::stream},
    {PixelFormat::mono12p, "Mono12p", Family::mono, 12, "", Packing::stream},
    {PixelFormat::mono10_packed, "Mono10Packed", Family::mono, 10, "", Packing::pairs},
    {PixelFormat::mono12_packed, "Mono12Packed", Family::mono, 12, "", Packing::pairs},
    {PixelFormat::mono10_mipi, "Mono10Mipi", Family::mono, 10, "", Packing::mipi},
    {PixelFormat::mono12_mipi, "Mono12Mipi", Family::mono, 12, "", Packing::mipi},
    {PixelFormat::bayer_gr8, "BayerGR8", Family::bayer, 8, "GRBG"},
    {PixelFormat::bayer_rg8, "BayerRG8", Family::bayer, 8, "RGGB"},
    {PixelFormat::bayer_gb8, "BayerGB8", Family::bayer, 8, "GBRG"},
    {PixelFormat::bayer_bg8, "BayerBG8", Family::bayer, 8, "BGGR"},
    {PixelFormat::bayer_gr10, "BayerGR10", Family::bayer, 10, "GRBG"},
    {PixelFormat::bayer_rg10, "BayerRG10", Family::bayer, 10, "RGGB"},
    {PixelFormat::bayer_gb10, "BayerGB10", Family::bayer, 10, "GBRG"},
    {PixelFormat::bayer_bg10, "BayerBG10", Family::bayer, 10, "BGGR"},
    {PixelFormat::bayer_gr12, "BayerGR12", Family::bayer, 12, "GRBG"},
    {PixelFormat::bayer_rg12, "BayerRG12", Family::bayer, 12, "RGGB"},
    {PixelFormat::bayer_gb12, "BayerGB12", Family::bayer, 12, "GBRG"},
    {PixelFormat::bayer_bg12, "BayerBG12", Family::bayer, 12, "BGGR"},
    {PixelFormat::bayer_gr16, "BayerGR16", Family::bayer, 16, "GRBG"},
    {PixelFormat::bayer_rg16, "BayerRG16", Family::bayer, 16, "RGGB"},
    {PixelFormat::bayer_gb16, "BayerGB16", Family::bayer, 16, "GBRG"},
    {PixelFormat::bayer_bg16, "BayerBG16", Family::bayer, 16, "BGGR"},
    {PixelFormat::bayer_gr10p, "BayerGR10p", Family::bayer, 10, "GRBG", Packing::stream},
    {PixelFormat::bayer_rg10p, "BayerRG10p", Family::bayer, 10, "RGGB", Packing::stream},
    {PixelFormat::bayer_gb10p, "BayerGB10p", Family::bayer, 10, "GBRG", Packing::stream},
    {PixelFormat::bayer_bg10p, "BayerBG10p", Family::bayer, 10, "BGGR", Packing::stream},
    {PixelFormat::bayer_gr12p, "BayerGR12p", Family::bayer, 12, "GRBG", Packing::stream},
    {PixelFormat::bayer_rg12p, "BayerRG12p", Family::bayer, 12, "RGGB", Packing::stream},
    {PixelFormat::bayer_gb12p, "BayerGB12p", Family::bayer, 12, "GBRG", Packing::stream},
    {PixelFormat::bayer_bg12p, "BayerBG12p", Family::bayer, 12, "BGGR", Packing::stream},
    {PixelFormat::bayer_gr10_packed, "BayerGR10Packed", Family::bayer, 10, "GRBG", Packing::pairs},
    {PixelFormat::bayer_rg10_packed, "BayerRG10Packed", Family::bayer, 10, "RGGB", Packing::pairs},
    {PixelFormat::bayer_gb10_packed, "BayerGB10Packed", Family::bayer, 10, "GBRG", Packing::pairs},
    {PixelFormat::bayer_bg10_packed, "BayerBG10Packed", Family::bayer, 10, "BGGR", Packing::pairs},
    {PixelFormat::bayer_gr12_packed, "BayerGR12Packed", Family::bayer, 12, "GRBG", Packing::pairs},
    {PixelFormat::bayer_rg12_packed, "BayerRG12Packed", Family::bayer, 12, "RGGB", Packing::pairs},
    {PixelFormat::bayer_gb12_packed, "BayerGB12Packed", Family::bayer, 12, "GBRG", Packing::pairs},
    {PixelFormat::bayer_bg12_packed, "BayerBG12Packed", Family::bayer, 12, "BGGR", Packing::pairs},
    {PixelFormat::bayer_gr10_mipi, "BayerGR10Mipi", Family::bayer, 10, "GRBG", Packing::mipi},
    {PixelFormat::bayer_rg10_mipi, "BayerRG10Mipi", Family::bayer, 10, "RGGB", Packing::mipi},
    {PixelFormat::bayer_gb10_mipi, "BayerGB10Mipi", Family::bayer, 10, "GBRG", Packing::mipi},
    {PixelFormat::bayer_bg10_mipi, "BayerBG10Mipi", Family::bayer, 10, "BGGR", Packing::mipi},
    {PixelFormat::bayer_gr12_mipi, "BayerGR12Mipi", Family::bayer, 12, "GRBG", Packing::mipi},
    {PixelFormat::bayer_rg12_mipi, "BayerRG12Mipi", Family::bayer, 12, "RGGB", Packing::mipi},
    {PixelFormat::bayer_gb12_mipi, "BayerGB12Mipi", Family::bayer, 12, "GBRG", Packing::mipi},
    {PixelFormat::bayer_bg12_mipi, "BayerBG12Mipi", Family::bayer, 12, "BGGR", Packing::mipi},
    {PixelFormat::rgb8, "RGB8", Family::rgb, 8, "RGB"},
    {PixelFormat::rgb10, "RGB10", Family::rgb, 10, "RGB"},
    {PixelFormat::rgb12, "RGB12", Family::rgb, 12, "RGB"},
    {PixelFormat::rgb14, "RGB14", Family::rgb, 14, "RGB"},
    {PixelFormat::rgb16, "RGB16", Family::rgb, 16, "RGB"},
    {PixelFormat::bgr8, "BGR8", Family::colour, 8, "BGR"},
    {PixelFormat::rgba8, "RGBa8", Family::colour, 8, "RGBA"},
    {PixelFormat::bgra8, "BGRa8", Family::colour, 8, "BGRA"},
    {PixelFormat::yuv422_uyvy, "YUV422_8_UYVY", Family::yuv, 8, "UYVY"},
    {PixelFormat::yuv422_yuyv, "YUV422_8", Family::yuv, 8, "YUYV"},
    {PixelFormat::mono32f, "Mono32f", Family::real, 32, "Y"},
    {PixelFormat::rgb32f, "RGB32f", Family::real, 32, "RGB"},
}};

/// These mark a big-endian format. They are PFNC's bit for custom formats, and a bit that no PFNC
/// code has.
constexpr std::uint32_t big_endian_bits = 0x80008000;

bool has_words(const FormatTraits& format) {
  return format.packing == Packing::none && format.depth > 8 && format.family != Family::real;
}

PixelFormat toggle_byte_order(PixelFormat format) {
  return static_cast<PixelFormat>(static_cast<std::uint32_t>(format) ^ big_endian_bits);
}

}  // namespace

FormatTraits traits(PixelFormat format) {
  for (FormatTraits entry : table) {
    if (entry.format == format) return entry;
    if (toggle_byte_order(entry.format) != format || !has_words(entry)) continue;
    entry.format = format;
    entry.packing = Packing::big_endian;
    return entry;
  }
  return {};
}

PixelFormat format_holding(Family family, int depth, std::string_view mosaic) {
  for (const FormatTraits& entry : table) {
    if (entry.family == family && entry.depth >= depth &&
        (family != Family::bayer || entry.order == mosaic)) {
      return entry.format;
    }
  }
  throw InputError(fmt::format("no pixel format holds {} bits a sample; the most is 16.", depth));
}

PixelFormat plain_format(PixelFormat format) {
  const FormatTraits own = traits(format);
  if (own.family == Family::colour || own.family == Family::yuv) return PixelFormat::rgb8;
  return own.packing == Packing::none ? format : format_holding(own.family, own.depth, own.order);
}

int mipi_group(PixelFormat format) {
  const FormatTraits own = traits(format);
  return own.packing == Packing::mipi ? 8 / (own.depth - 8) : 1;
}

void require_whole_groups(const ImageSpec& spec) {
  const int group = mipi_group(spec.format);
  if (spec.size.width % group == 0) return;
  throw InputError(
      fmt::format("{} packs {} pixels together, so its width must be a multiple of {}, not {}.",
                  to_string(spec.format), group, group, spec.size.width));
}

PixelFormat shifted_phase(PixelFormat format, int x, int y) {
  const FormatTraits own = traits(format);
  if (own.family != Family::bayer) return format;
  if (own.packing == Packing::big_endian) {
    return big_endian(shifted_phase(plain_format(format), x, y));
  }
  return std::find_if(table.begin(), table.end(),
                      [&](const FormatTraits& entry) {
                        return entry.family == own.family && entry.depth == own.depth &&
                               entry.packing == own.packing &&
                               entry.colour_at(0, 0) == own.colour_at(x, y) &&
                               entry.colour_at(1, 0) == own.colour_at(x + 1, y);
                      })
      ->format;
}

}  // namespace detail

int bit_depth(PixelFormat format) { return detail::traits(format).depth; }

int channels(PixelFormat format) {
  const detail::FormatTraits traits = detail::traits(format);
  switch (traits.family) {
    case detail::Family::unknown: return 0;
    case detail::Family::mono:
    case detail::Family::bayer: return 1;
    case detail::Family::yuv: return 2;
    default: return static_cast<int>(traits.order.size());
  }
}

std::string to_string(PixelFormat format) {
  const detail::FormatTraits traits = detail::traits(format);
  if (traits.name.empty()) return fmt::format("0x{:08X}", static_cast<std::uint32_t>(format));
  return std::string(traits.name) + (traits.packing == detail::Packing::big_endian ? "BE" : "");
}

PixelFormat parse_pixel_format(std::string_view name) {
  const auto is = [&](PixelFormat format) {
    return strcasecmp(to_string(format).c_str(), std::string(name).c_str()) == 0;
  };
  for (const detail::FormatTraits& entry : detail::table) {
    if (is(entry.format)) return entry.format;
    if (detail::has_words(entry) && is(big_endian(entry.format))) return big_endian(entry.format);
  }
  throw InputError(fmt::format(
      "there is no pixel format '{}'. Use a GenICam name, such as Mono12p or BayerRG8.", name));
}

PixelFormat big_endian(PixelFormat format) {
  const detail::FormatTraits traits = detail::traits(format);
  if (traits.packing == detail::Packing::big_endian) return format;
  if (detail::has_words(traits)) return detail::toggle_byte_order(format);
  throw InputError(fmt::format("{} has no byte order: only samples in 16-bit words have one.",
                               to_string(format)));
}

std::vector<PixelFormat> pixel_formats() {
  std::vector<PixelFormat> formats;
  for (const auto& entry : detail::table) {
    if (entry.family != detail::Family::real) formats.push_back(entry.format);
  }
  return formats;
}

}  // namespace cugrab
