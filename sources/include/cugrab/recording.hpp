#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/device.hpp"
#include "cugrab/frame.hpp"

namespace cugrab {

namespace detail {
struct RecordingState;
}

/// Reads the frames of a recording in any order, each in the same time wherever it lies. It has the
/// frames that were whole when it was opened. Copies share the open files, and all calls are safe
/// from any thread.
class Recording {
 public:
  /// Reads the index once. The frames will be in memory for `device`. Throws `InputError` unless
  /// the folder is a recording with at least one whole frame.
  Recording(const std::filesystem::path& folder, const Device& device);

  /// Returns the number of stored frames. Lost frames show as gaps in `FrameInfo::sequence`.
  [[nodiscard]] std::size_t size() const noexcept;

  /// Reads a frame with its recorded information, parts and chunks into new memory, which outlives
  /// the recording. Throws `InputError` if there is no such frame, or if it fails its checksum.
  [[nodiscard]] Frame frame(std::size_t index) const;

  /// Returns the size and format of a frame's first image, and reads no pixels. The result is empty
  /// for a frame of chunks alone. Throws `InputError` if there is no such frame.
  [[nodiscard]] std::optional<ImageSpec> spec(std::size_t index) const;

  /// Each sentence names damage that was passed over. The warnings are not logged.
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;

 private:
  std::shared_ptr<const detail::RecordingState> state_;
};

}  // namespace cugrab
