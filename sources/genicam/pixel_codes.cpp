#include "pixel_codes.hpp"

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr std::uint32_t makers_bit = 0x80000000;

/// The result is empty for a maker's code, and for a standard code that cugrab cannot process.
std::optional<PixelFormat> standard_format(std::uint32_t code) {
  constexpr std::uint32_t ycbcr422_8 = 0x0210003B;
  constexpr std::uint32_t ycbcr422_8_cbycry = 0x02100043;
  if (code == ycbcr422_8) return PixelFormat::yuv422_yuyv;
  if (code == ycbcr422_8_cbycry) return PixelFormat::yuv422_uyvy;
  const auto format = static_cast<PixelFormat>(code);
  if ((code & makers_bit) == 0 && bit_depth(format) != 0) return format;
  return std::nullopt;
}

/// Polarised sensors send one sample a pixel. Their colour filters repeat every four pixels, so
/// such an image is Mono too, and must not be demosaiced as a Bayer pattern.
std::string without_polarisation(std::string_view name) {
  for (const std::string_view start :
       {"Polarized", "PolarizeMono", "PolarizedMono", "BayerRGPolarized", "BayerGRPolarized",
        "BayerGBPolarized", "BayerBGPolarized"}) {
    if (!starts_with(name, start)) continue;
    const std::string_view depth = name.substr(start.size());
    if (depth.find_first_of("0123456789") == 0) return "Mono" + std::string(depth);
  }
  return std::string(name);
}

std::optional<PixelFormat> format_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, PixelFormat>, 6> other_names{{
      {"RGB8Packed", PixelFormat::rgb8},
      {"BGR8Packed", PixelFormat::bgr8},
      {"YUV422Packed", PixelFormat::yuv422_uyvy},
      {"YCbCr422_8_CbYCrY", PixelFormat::yuv422_uyvy},
      {"YUV422_YUYV_Packed", PixelFormat::yuv422_yuyv},
      {"YCbCr422_8", PixelFormat::yuv422_yuyv},
  }};
  for (const auto& [other_name, format] : other_names) {
    if (name == other_name) return format;
  }
  const std::string plain_name = without_polarisation(name);
  for (const PixelFormat format : pixel_formats()) {
    if (to_string(format) == plain_name) return format;
  }
  return std::nullopt;
}

}  // namespace

bool PixelCodes::is_standard(std::uint32_t code) { return standard_format(code).has_value(); }

void PixelCodes::add(std::string_view name, std::uint32_t code) {
  const std::optional<PixelFormat> format = format_named(name);
  if (format && bits_per_pixel(*format) == bits_per_pixel(static_cast<PixelFormat>(code))) {
    by_name_.emplace(code, *format);
  }
}

PixelFormat PixelCodes::format_of(std::uint32_t code) const noexcept {
  if (const std::optional<PixelFormat> format = standard_format(code)) return *format;
  if (const auto named = by_name_.find(code); named != by_name_.end()) return named->second;
  // cugrab's own codes for floats and big-endian samples lie in the makers' range too. A maker's
  // code that happens to equal one of them keeps only its size.
  const bool collides = bit_depth(static_cast<PixelFormat>(code)) != 0;
  return static_cast<PixelFormat>(collides ? code | 0xFFFFU : code);
}

PixelCodes pixel_codes_of(const FeatureMap& features) {
  PixelCodes codes;
  unless_refused([&] {
    const auto needs_name = [](std::int64_t code) {
      return !PixelCodes::is_standard(static_cast<std::uint32_t>(code));
    };
    for (const Feature::Choice& entry : features.at("PixelFormat").choices_where(needs_name)) {
      codes.add(entry.name, static_cast<std::uint32_t>(entry.number));
    }
  });
  return codes;
}

}  // namespace cugrab::detail
