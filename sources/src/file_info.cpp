#include "cugrab/file_info.hpp"

#include <fmt/format.h>

#include <array>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/recording_reader.hpp"
#include "cugrab/internal/video_reader.hpp"
#include "image_folder.hpp"
#include "input_pipe.hpp"
#include "playlist.hpp"
#include "video_sources.hpp"

namespace cugrab {
namespace detail {
namespace {

void count_frame(const ImageSpec& spec, FileInfo& info) {
  if (!info.spec) info.spec = spec;
  if (spec != *info.spec) ++info.differing_frames;
}

FileInfo describe_images(const std::filesystem::path& path) {
  const ImageFolder folder(path);
  FileInfo info{FileKind::raw};
  info.files = folder.files.size();
  info.warnings = folder.warnings;
  for (const auto& file : folder.files) info.bytes += InputFile(file).remaining_bytes();
  if (folder.is_raw) return info;

  const Playlist playlist(folder);
  info.kind = playlist.size() > 1 ? FileKind::stack : FileKind::image;
  if (std::filesystem::is_directory(path)) info.kind = FileKind::folder;
  info.frames = playlist.size();
  for (std::size_t i = 0; i < playlist.size(); ++i) count_frame(playlist.header(i), info);
  return info;
}

FileInfo describe_recording(const std::filesystem::path& folder) {
  const RecordingReader reader(folder);
  FileInfo info{FileKind::recording};
  info.frames = reader.size();
  info.warnings = reader.flaws();
  info.bytes = InputFile(folder / frames_name).remaining_bytes();
  info.lost_frames = reader.lost_at_start() + reader.lost_at_end();
  const FrameInfo first = reader.record(0).info;
  FrameInfo last = first;
  for (std::size_t i = 0; i < reader.size(); ++i) {
    const FrameRecord record = reader.record(i);
    const Layout& image = record.parts[0].layout;
    if (record.part_count > 0) count_frame({image.size, image.format}, info);
    if (record.info.sequence > last.sequence) {
      info.lost_frames += record.info.sequence - last.sequence - 1;
    }
    last = record.info;
  }
  if (reader.size() > 1 && last.arrival > first.arrival) {
    const std::chrono::nanoseconds span = last.arrival - first.arrival;
    info.duration = span + span / static_cast<std::int64_t>(reader.size() - 1);
  }
  return info;
}

FileInfo describe_video(const std::filesystem::path& path) {
  const OpenedSource video = open_video_file(path);
  const VideoLength length = measure_video_file(path);
  FileInfo info{FileKind::video, ImageSpec{video.source->size(), video.source->format()},
                length.frames};
  if (length.duration.count() > 0) info.duration = length.duration;
  info.bytes = InputFile(path).remaining_bytes();
  if (length.damage) info.warnings.push_back(*length.damage);
  return info;
}

}  // namespace
}  // namespace detail

std::string_view to_string(FileKind kind) noexcept {
  constexpr std::array names{"image", "stack", "folder", "raw", "recording", "video"};
  const auto index = static_cast<std::size_t>(kind);
  return index < names.size() ? names[index] : "";
}

FileInfo describe_file(const std::filesystem::path& path) {
  if (detail::InputPipe::is_named_by(path)) {
    throw InputError(fmt::format("'{}' is a pipe, whose frames have no header to describe them.",
                                 path.string()));
  }
  if (detail::is_video_file(path)) return detail::describe_video(path);
  return detail::is_recording(path) ? detail::describe_recording(path)
                                    : detail::describe_images(path);
}

}  // namespace cugrab
