#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cugrab/internal/source.hpp"

// The functions that open a source wait for its first frame, to learn its size and format. They
// throw `InputError`.
namespace cugrab::detail {

/// It goes by the extension. A folder or a pipe with such a name is no video file.
[[nodiscard]] bool is_video_file(const std::filesystem::path& path);
[[nodiscard]] OpenedSource open_video_file(const std::filesystem::path& path);

[[nodiscard]] bool is_rtsp_name(std::string_view name);
[[nodiscard]] OpenedSource open_rtsp_stream(const std::string& address);

[[nodiscard]] OpenedSource open_gstreamer_pipeline(std::string_view text);

}  // namespace cugrab::detail
