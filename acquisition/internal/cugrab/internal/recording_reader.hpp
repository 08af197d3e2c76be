#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/recording_format.hpp"

namespace cugrab::detail {

[[nodiscard]] bool is_recording(const std::filesystem::path& path);

/// Reads a recording, as far as it was whole when it was opened. It is safe from any thread.
class RecordingReader {
 public:
  /// Checks the whole index. Throws `InputError` unless it has a frame to give.
  explicit RecordingReader(const std::filesystem::path& folder);

  [[nodiscard]] const std::string& quoted_name() const noexcept { return quoted_name_; }
  /// Returns sentences about the damage that had to be passed over.
  [[nodiscard]] const std::vector<std::string>& flaws() const noexcept { return flaws_; }
  /// Returns the camera's GenICam description, which is empty if that file is gone.
  [[nodiscard]] const std::string& description() const noexcept { return description_; }

  /// Tells what kind of source was recorded.
  [[nodiscard]] Timeline::Origin origin() const noexcept { return origin_; }

  /// These count the frames that are known to be missing before the first whole frame, and after
  /// the last.
  [[nodiscard]] std::size_t lost_at_start() const noexcept { return lost_at_start_; }
  [[nodiscard]] std::size_t lost_at_end() const noexcept { return lost_at_end_; }
  /// Tells whether pixels follow the last row of the index, so that more frames may be missing.
  [[nodiscard]] bool has_unlisted_frames() const noexcept { return has_unlisted_frames_; }

  [[nodiscard]] std::size_t size() const noexcept { return places_.size(); }
  [[nodiscard]] std::size_t largest() const noexcept { return largest_; }
  /// Throws `InputError` if the index has changed.
  [[nodiscard]] FrameRecord record(std::size_t frame) const;
  /// Returns false unless all the bytes are there and match their checksum.
  [[nodiscard]] bool read(const FrameRecord::Image& part, std::uint8_t* out) const;

 private:
  /// Locates a frame's rows in the index. Keeping the rows themselves would take gigabytes in a
  /// long recording.
  struct Place {
    std::uint64_t start;
    std::uint64_t length;
  };

  void scan_index();

  Timeline::Origin origin_;
  std::string quoted_name_;
  InputFile index_;
  InputFile frames_;
  std::string description_;
  std::vector<Place> places_;
  std::size_t largest_ = 0;
  std::size_t lost_at_start_ = 0;
  std::size_t lost_at_end_ = 0;
  bool has_unlisted_frames_ = false;
  std::vector<std::string> flaws_;
};

/// Lays a recorded frame out in a buffer. Its parts come first, each aligned, and then its chunks
/// with their tags.
struct ReplayLayout {
  explicit ReplayLayout(const FrameRecord& record);

  PayloadReport report;
  std::uint64_t bytes = 0;
};

}  // namespace cugrab::detail
