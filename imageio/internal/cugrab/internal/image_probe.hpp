#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "cugrab/image.hpp"

namespace cugrab::detail {

/// One of a file's images. Only a TIFF has several.
struct Page {
  ImageSpec spec;
  std::uint64_t place = 0;  ///< 0 for the first.
};

/// From the headers alone. These throw as `read_image` does.
[[nodiscard]] std::vector<Page> probe_pages(const std::filesystem::path& path);
[[nodiscard]] Image read_page(const std::filesystem::path& path, std::uint64_t place);

/// Whether the name ends like a file that `read_image` reads, in either case.
[[nodiscard]] bool has_readable_extension(const std::filesystem::path& path);
/// Whether it ends like a file of frames without a header.
[[nodiscard]] bool has_raw_extension(const std::filesystem::path& path);

}  // namespace cugrab::detail
