#pragma once

#include <string>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

/// What `write_image` would put into a .png file, for a Mono or RGB view from `host()`.
[[nodiscard]] std::string encode_png(const ImageView& image);

}  // namespace cugrab::detail
