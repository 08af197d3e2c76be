#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

/// A file that gives no frame for this long has stalled GStreamer.
constexpr std::chrono::seconds longest_file_wait{30};

struct DecodedFrame {
  /// The size is that of the upright picture, and the format is the one that loses nothing.
  ImageSpec spec;
  std::chrono::nanoseconds time{0};
  std::chrono::nanoseconds duration{0};  ///< It is 0 if the video does not say.

  // Only a live reader sets the rest. Any other reader throws where it finds damage.

  std::uint64_t lost_before = 0;  ///< This many frames are known to be missing since the last one.
  bool follows_gap = false;       ///< More frames than that may be missing.
};

/// Decodes a video frame by frame. It never gives a frame that it knows to be damaged. One thread
/// uses it at a time.
class VideoReader : Immovable {
 public:
  enum class Found { frame, nothing_yet, end };

  virtual ~VideoReader() = default;

  /// The frames of a live reader come whether or not they are taken.
  [[nodiscard]] virtual bool is_live() const noexcept = 0;

  /// Moves on to the next frame. A fault is thrown as `InputError`, after the frames before it.
  [[nodiscard]] virtual Found next(Clock::time_point deadline) = 0;

  // These two are valid after `next` has found a frame, and until it is called again.

  [[nodiscard]] virtual const DecodedFrame& frame() const noexcept = 0;
  /// Writes the frame without padding. `format` is the frame's own, or Mono8, Mono16, RGB8 or RGB16
  /// unless the frame is a Bayer mosaic.
  virtual void write(PixelFormat format, std::uint8_t* pixels) = 0;
};

struct RtspRequest {
  std::string location;  ///< It has neither the user nor the password.
  std::string user;
  std::string password;
};

// These start to decode, and do not wait for a frame. They throw `InputError`. `name` stands for
// the video in messages.

[[nodiscard]] std::unique_ptr<VideoReader> read_video_file(const std::filesystem::path& path);
[[nodiscard]] std::unique_ptr<VideoReader> read_rtsp_stream(const RtspRequest& address,
                                                            const std::string& name);
/// Takes the frames from the end of a pipeline in the syntax of gst-launch-1.0.
[[nodiscard]] std::unique_ptr<VideoReader> read_gstreamer_pipeline(const std::string& text,
                                                                   const std::string& name);

struct VideoLength {
  std::uint64_t frames = 0;
  std::chrono::nanoseconds duration{0};
  /// If the file is cut short or its structure is broken, this is a sentence that says so.
  std::optional<std::string> damage{};
};

/// Reads through a video file without decoding it. Throws `InputError` if it has no frame.
[[nodiscard]] VideoLength measure_video_file(const std::filesystem::path& path);

/// Returns the version of GStreamer. Throws `InputError`, which names the packages to install,
/// unless it has the elements that read the usual videos.
[[nodiscard]] std::string require_video_input();

}  // namespace cugrab::detail
