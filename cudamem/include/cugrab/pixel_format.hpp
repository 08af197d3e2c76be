#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cugrab {

/// A GenICam (PFNC) pixel format code. A camera may deliver codes that have no name here.
/// Unless they are packed, samples of 10 to 16 bits are low-aligned in little-endian 16-bit words.
enum class PixelFormat : std::uint32_t {
  mono8 = 0x01080001,
  mono10 = 0x01100003,
  mono12 = 0x01100005,
  mono14 = 0x01100025,
  mono16 = 0x01100007,
  mono10p = 0x010A0046,
  mono12p = 0x010C0047,
  mono10_packed = 0x010C0004,
  mono12_packed = 0x010C0006,
  bayer_gr8 = 0x01080008,
  bayer_rg8 = 0x01080009,
  bayer_gb8 = 0x0108000A,
  bayer_bg8 = 0x0108000B,
  bayer_gr10 = 0x0110000C,
  bayer_rg10 = 0x0110000D,
  bayer_gb10 = 0x0110000E,
  bayer_bg10 = 0x0110000F,
  bayer_gr12 = 0x01100010,
  bayer_rg12 = 0x01100011,
  bayer_gb12 = 0x01100012,
  bayer_bg12 = 0x01100013,
  bayer_gr16 = 0x0110002E,
  bayer_rg16 = 0x0110002F,
  bayer_gb16 = 0x01100030,
  bayer_bg16 = 0x01100031,
  bayer_gr10p = 0x010A0056,
  bayer_rg10p = 0x010A0058,
  bayer_gb10p = 0x010A0054,
  bayer_bg10p = 0x010A0052,
  bayer_gr12p = 0x010C0057,
  bayer_rg12p = 0x010C0059,
  bayer_gb12p = 0x010C0055,
  bayer_bg12p = 0x010C0053,
  bayer_gr10_packed = 0x010C0026,
  bayer_rg10_packed = 0x010C0027,
  bayer_gb10_packed = 0x010C0028,
  bayer_bg10_packed = 0x010C0029,
  bayer_gr12_packed = 0x010C002A,
  bayer_rg12_packed = 0x010C002B,
  bayer_gb12_packed = 0x010C002C,
  bayer_bg12_packed = 0x010C002D,
  rgb8 = 0x02180014,
  rgb10 = 0x02300018,
  rgb12 = 0x0230001A,
  rgb14 = 0x0230005E,
  rgb16 = 0x02300033,
  bgr8 = 0x02180015,
  rgba8 = 0x02200016,
  bgra8 = 0x02200017,
  yuv422_uyvy = 0x0210001F,
  yuv422_yuyv = 0x02100032,
  // `convert` makes these formats. Their codes are cugrab's own, in PFNC's range for custom
  // formats.
  mono32f = 0x81200F01,
  rgb32f = 0x82600F02,
  // A MIPI CSI-2 sensor sends these. PFNC has no codes for them, so these are cugrab's own too.
  mono10_mipi = 0x810A0F10,
  mono12_mipi = 0x810C0F11,
  bayer_gr10_mipi = 0x810A0F12,
  bayer_rg10_mipi = 0x810A0F13,
  bayer_gb10_mipi = 0x810A0F14,
  bayer_bg10_mipi = 0x810A0F15,
  bayer_gr12_mipi = 0x810C0F16,
  bayer_rg12_mipi = 0x810C0F17,
  bayer_gb12_mipi = 0x810C0F18,
  bayer_bg12_mipi = 0x810C0F19,
};

/// Returns the bits that one pixel takes in memory. Every code carries this, even an unnamed code.
[[nodiscard]] constexpr int bits_per_pixel(PixelFormat format) {
  return static_cast<int>((static_cast<std::uint32_t>(format) >> 16U) & 0xFFU);
}

/// Returns the significant bits of a sample, or 0 for a format without a name.
[[nodiscard]] int bit_depth(PixelFormat format);

/// Returns the samples stored for a pixel (2 for YUV422), or 0 for a format without a name.
[[nodiscard]] int channels(PixelFormat format);

/// Returns the GenICam name, such as "Mono8", or else the code in hexadecimal.
[[nodiscard]] std::string to_string(PixelFormat format);

/// Parses a name from `to_string`, in upper or lower case. Throws `InputError` for any other text.
[[nodiscard]] PixelFormat parse_pixel_format(std::string_view name);

/// Returns the format with the high byte of each sample first, as some cameras send it, such as
/// "Mono16BE". Relabel a view with that format, and then `unpack` the view. Throws `InputError`
/// unless the samples are 16-bit words.
[[nodiscard]] PixelFormat big_endian(PixelFormat format);

/// Returns every named format that a camera may send.
[[nodiscard]] std::vector<PixelFormat> pixel_formats();

}  // namespace cugrab
