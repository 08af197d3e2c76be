#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/payload_report.hpp"
#include "description.hpp"
#include "image_folder.hpp"

namespace cugrab::detail {

/// The frames in one kind of file. `settings` are the values of the features that it has described.
/// The calls that are not const never overlap one another.
class StoredFrames : Immovable {
 public:
  virtual ~StoredFrames() = default;

  /// Returns the value of DeviceModelName.
  [[nodiscard]] virtual std::string model() const = 0;
  /// Adds Width, Height and PixelFormat, and then calls `describe_playback`.
  virtual void describe(Description& description) const = 0;

  /// Returns the number of frames in one pass. If that is not known, `read` must mark the last.
  [[nodiscard]] virtual std::optional<std::uint64_t> length(
      const Registers& settings) const noexcept = 0;
  /// Returns the memory that the largest frame needs.
  [[nodiscard]] virtual std::uint64_t payload_bytes(const Registers& settings) const noexcept = 0;

  /// The player calls this before each run. It throws `InputError` if the settings do not fit the
  /// files.
  virtual void prepare(const Registers& settings) = 0;
  /// Reads a frame into a buffer of `payload_bytes`. `index` starts at StartFrame, and goes on
  /// counting when the frames loop. The report's id and `played` may be left empty. Throws
  /// `InputError` to end the run.
  [[nodiscard]] virtual PayloadReport read(const Registers& settings, std::uint64_t index,
                                           std::uint8_t* buffer) = 0;
  [[nodiscard]] virtual std::vector<std::string> take_warnings() = 0;

  /// Returns the earliest time for a frame, counted from the time of frame 0.
  [[nodiscard]] virtual Clock::duration due(const Registers& /*settings*/,
                                            std::uint64_t /*index*/) const noexcept {
    return {};
  }
  [[nodiscard]] virtual Timeline timeline() const { return {Timeline::Origin::untimed}; }
  [[nodiscard]] virtual bool has_own_times() const noexcept { return true; }
  /// Returns the GenICam description that names the frames' chunks, if they have one.
  [[nodiscard]] virtual std::optional<std::string> chunk_description() const { return {}; }

 protected:
  static void describe_playback(Description& description) {
    description.begin_category("Playback");
    description.add_real({"AcquisitionFrameRate", "At 0, frames play as fast as they are taken."},
                         Register::frame_rate, {0, 0, 1e6, "Hz"});
    description.add_integer({"StartFrame", "Each run starts at this frame, counted from 0.",
                             Description::Settable::before_start},
                            Register::start_frame, {0, 0, INT64_MAX});
  }

  static void describe_replay_speed(Description& description) {
    description.add_real({"ReplaySpeed", "1 is the recorded pace, and 0 as fast as they are taken.",
                          Description::Settable::before_start},
                         Register::replay_speed, {0, 0, 1000});
  }

  /// Returns the report of a frame that is one image without padding.
  [[nodiscard]] static PayloadReport report_of(const ImageSpec& image) {
    PayloadReport report;
    report.whole = true;
    report.parts[report.part_count++] = {PartKind::image,
                                         {0, 0, dense_bytes(image)},
                                         image.size.width,
                                         image.size.height,
                                         image.format};
    return report;
  }
};

/// Throws an `InputError` which says that a file of `frames` frames has no frame `start`.
[[noreturn]] void refuse_start_frame(std::uint64_t start, std::uint64_t frames);

/// Opens image files. It checks every file's header at once.
[[nodiscard]] std::unique_ptr<StoredFrames> open_image_sequence(const ImageFolder& folder);

/// Adds a Width, a Height and a PixelFormat that the user must set.
void describe_raw_frames(Description& description);

/// Opens files of frames without a header, whose size and format the user sets.
[[nodiscard]] std::unique_ptr<StoredFrames> open_raw_dump(const ImageFolder& folder);

/// Opens what a `Recorder` has written.
[[nodiscard]] std::unique_ptr<StoredFrames> open_recording(const std::filesystem::path& folder);

}  // namespace cugrab::detail
