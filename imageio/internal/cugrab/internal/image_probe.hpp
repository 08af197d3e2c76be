#pragma once

#include <filesystem>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

struct ImageHeader {
  Size size;
  PixelFormat format{};
};

/// What `read_image` would give, from the header alone. Throws as it does.
[[nodiscard]] ImageHeader probe_image(const std::filesystem::path& path);

/// Whether the name ends like a file that `read_image` reads, in either case.
[[nodiscard]] bool has_readable_extension(const std::filesystem::path& path);

}  // namespace cugrab::detail
