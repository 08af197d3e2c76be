#pragma once

#include <cstdint>
#include <string>

#include "cugrab/image_view.hpp"

// libtiff must choose between TIFF and BigTIFF before the first page, and many programs read only
// TIFF. A stack's length is not known by then, so these functions lay out its directories.
namespace cugrab::detail {

/// Both kinds of header are padded to this length, so that one can replace the other.
constexpr std::uint64_t tiff_header_bytes = 16;

[[nodiscard]] std::string tiff_header(bool is_big, std::uint64_t first_directory);

/// Returns an offset in the form that a header or a directory stores it.
[[nodiscard]] std::string tiff_offset(bool is_big, std::uint64_t offset);

/// Describes an uncompressed page of one strip.
struct TiffDirectory {
  /// `start` is the directory's place in the file, and `pixels` is the strip's place.
  TiffDirectory(bool is_big, const ImageSpec& page, std::uint64_t start, std::uint64_t pixels);

  std::string bytes;
  std::uint64_t link = 0;  ///< The next directory's offset goes to this place in the file.
};

}  // namespace cugrab::detail
