#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/image_view.hpp"

namespace cugrab {

enum class FileKind {
  image,
  stack,   ///< A TIFF or .npy file has several images.
  folder,  ///< A folder has image files.
  raw,     ///< A raw dump, or a folder of dumps, has frames without a header.
  recording,
  video,
};

/// Returns the name of the enumerator, such as "recording".
[[nodiscard]] std::string_view to_string(FileKind kind) noexcept;

/// Describes the frames that the camera "file:PATH" plays.
struct FileInfo {
  FileKind kind = FileKind::image;
  /// These are the first frame's size and format, and the number of frames. A raw dump states
  /// neither.
  std::optional<ImageSpec> spec{};
  std::optional<std::uint64_t> frames{};
  /// This many frames of a stack, a folder or a recording differ from the first in size or format.
  std::uint64_t differing_frames = 0;
  /// A recording lacks this many of the frames that its camera sent.
  std::uint64_t lost_frames = 0;
  /// A video has a duration, and so has a recording of several frames. It includes the last frame.
  std::optional<std::chrono::nanoseconds> duration{};
  std::size_t files = 1;
  std::uint64_t bytes = 0;
  /// Each sentence names damage, or files that are not played. The warnings are not logged.
  std::vector<std::string> warnings{};
};

/// Describes an image, a stack, a folder, a raw dump, a recording or a video. It reads every header
/// but decodes at most one frame, so it does not find damaged pixels. Throws `InputError` for
/// anything that cannot be played, and for a pipe. It is safe from any thread.
[[nodiscard]] FileInfo describe_file(const std::filesystem::path& path);

}  // namespace cugrab
