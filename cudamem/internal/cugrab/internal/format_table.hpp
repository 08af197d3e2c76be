#pragma once

#include <string_view>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

/// `colour` is RGB in another order, or with alpha. `real` has 32-bit floats.
enum class Family { unknown, mono, bayer, rgb, colour, yuv, real };

enum class Packing {
  none,
  stream,  ///< PFNC's "p" formats are one stream of bits, with the lowest first.
  /// GigE Vision's "Packed" formats put two pixels' high bits around a byte with their low bits.
  pairs,
  /// MIPI CSI-2 sends the high bytes of two or four pixels, and then a byte with their low bits.
  mipi,
  big_endian,
};

struct FormatTraits {
  PixelFormat format{};
  std::string_view name;
  Family family = Family::unknown;
  int depth = 0;
  /// The order of the samples in memory. For Bayer, it has the colours of the first two pixels of
  /// rows 0 and 1.
  std::string_view order;
  Packing packing = Packing::none;

  /// Returns 'R', 'G' or 'B' for a pixel of a Bayer format.
  [[nodiscard]] constexpr char colour_at(int x, int y) const { return order[y % 2 * 2 + x % 2]; }
};

/// Returns a format's traits, which are all zero for a format without a name.
[[nodiscard]] FormatTraits traits(PixelFormat format);

/// Returns the unpacked format with the fewest bits that hold `depth`, which is at most 16.
[[nodiscard]] PixelFormat format_holding(Family family, int depth, std::string_view mosaic = {});

/// Returns what a format becomes once it is unpacked and its colours are in RGB order.
[[nodiscard]] PixelFormat plain_format(PixelFormat format);

/// Returns how many pixels share a byte of low bits in a MIPI format, and 1 for any other format.
[[nodiscard]] int mipi_group(PixelFormat format);
/// Throws `InputError` if the rows of a MIPI image would end inside such a group.
void require_whole_groups(const ImageSpec& spec);

/// Returns the format of a crop that starts at (x, y). Only a Bayer format changes.
[[nodiscard]] PixelFormat shifted_phase(PixelFormat format, int x, int y);

/// These throw `InputError` for what `ImageView::crop` and `ImageView::as` refuse.
[[nodiscard]] ImageSpec cropped_spec(const ImageSpec& whole, const Rect& part);
void require_same_bits(PixelFormat format, PixelFormat label);

/// Returns the pitch without padding, or 0 if rows would share bytes.
[[nodiscard]] constexpr std::size_t dense_pitch(const ImageSpec& spec) {
  const std::int64_t bits = std::int64_t{spec.size.width} * bits_per_pixel(spec.format);
  return bits % 8 == 0 ? static_cast<std::size_t>(bits / 8) : 0;
}

// These take an unpacked integer format.
[[nodiscard]] inline int max_sample(PixelFormat format) { return (1 << bit_depth(format)) - 1; }
[[nodiscard]] inline int sample_bytes(PixelFormat format) { return bit_depth(format) > 8 ? 2 : 1; }

}  // namespace cugrab::detail
