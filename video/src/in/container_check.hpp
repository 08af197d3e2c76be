#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cugrab::detail {

/// Checks that the parts of an MP4, Matroska, AVI or MPEG-TS file follow one another up to its end,
/// because GStreamer's demuxers take most cuts for the end of the video. Returns what is wrong, in
/// words that follow the file's name. A file of another kind passes.
[[nodiscard]] std::optional<std::string> find_container_fault(const std::filesystem::path& path);

/// Tells whether an MP4 file says that its video has the full range of samples. GStreamer 1.22
/// reads that flag wrongly, and takes such a video for one of limited range.
[[nodiscard]] bool declares_full_range(const std::filesystem::path& path);

}  // namespace cugrab::detail
