#pragma once

#include <filesystem>

#include "cugrab/internal/source.hpp"
#include "stored_frames.hpp"

namespace cugrab::detail {

/// Opens an image, a raw dump, a folder of either, a recording, or a pipe. Throws `InputError`.
[[nodiscard]] OpenedSource open_file_source(const std::filesystem::path& path);

[[nodiscard]] OpenedSource play_stored_frames(std::unique_ptr<StoredFrames> frames);

}  // namespace cugrab::detail
