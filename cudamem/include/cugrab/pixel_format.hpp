#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cugrab {

/// A GenICam (PFNC) pixel format code. A camera may deliver codes that have no name here.
/// Samples of 10 to 16 bits are low-aligned in little-endian 16-bit words.
enum class PixelFormat : std::uint32_t {
  mono8 = 0x01080001,
  mono10 = 0x01100003,
  mono12 = 0x01100005,
  mono14 = 0x01100025,
  mono16 = 0x01100007,
  bayer_gr8 = 0x01080008,
  bayer_rg8 = 0x01080009,
  bayer_gb8 = 0x0108000A,
  bayer_bg8 = 0x0108000B,
  rgb8 = 0x02180014,
  rgb10 = 0x02300018,
  rgb12 = 0x0230001A,
  rgb14 = 0x0230005E,
  rgb16 = 0x02300033,
};

/// The bits that one pixel takes in memory. Every code carries this, named or not.
[[nodiscard]] constexpr int bits_per_pixel(PixelFormat format) {
  return static_cast<int>((static_cast<std::uint32_t>(format) >> 16U) & 0xFFU);
}

/// The significant bits of a sample, or 0 for a format without a name.
[[nodiscard]] int bit_depth(PixelFormat format);

/// The samples of a pixel, or 0 for a format without a name.
[[nodiscard]] int channels(PixelFormat format);

/// The GenICam name, such as "Mono8", or else the code in hexadecimal.
[[nodiscard]] std::string to_string(PixelFormat format);

/// Every format that has a name.
[[nodiscard]] std::vector<PixelFormat> pixel_formats();

}  // namespace cugrab
