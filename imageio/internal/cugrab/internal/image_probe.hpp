#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "cugrab/image.hpp"

namespace cugrab::detail {

/// One of a file's images. A TIFF or a .npy file may have several.
struct Page {
  ImageSpec spec;
  std::uint64_t place = 0;  ///< This locates the page for `read_page`, and is 0 for the first page.
  /// The number of high bits of each sample that count, if the file states it. Otherwise it is 0.
  int significant_bits = 0;
};

/// `probe_pages` lists a file's images from its headers alone, and `read_page` decodes one image.
/// Both throw as `read_image` does.
[[nodiscard]] std::vector<Page> probe_pages(const std::filesystem::path& path);
[[nodiscard]] Image read_page(const std::filesystem::path& path, std::uint64_t place);

/// Returns whether the extension, in upper or lower case, is of a type that `read_image` reads.
[[nodiscard]] bool has_readable_extension(const std::filesystem::path& path);
[[nodiscard]] bool has_jpeg_extension(const std::filesystem::path& path);
/// Throws `InputError` unless the quality is from 1 to 100.
void require_jpeg_quality(int quality);
/// Returns whether the extension is that of a raw dump, which holds frames without a header.
[[nodiscard]] bool has_raw_extension(const std::filesystem::path& path);

}  // namespace cugrab::detail
