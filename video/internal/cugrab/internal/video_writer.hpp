#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/video_options.hpp"

namespace cugrab::detail {

[[nodiscard]] inline bool is_rtsp_address(std::string_view target) {
  constexpr std::string_view scheme = "rtsp://";
  return equal_ignoring_case(target.substr(0, scheme.size()), scheme);
}

struct VideoFormat {
  Size size;
  double rate_hz = 0;  ///< The encoder plans for this rate. Each picture still has its own time.
};

struct EncoderChoice {
  std::string name;
  bool is_hardware = false;
};

/// Encodes pictures into a video file or an RTSP stream. Use it on one thread at a time.
class VideoWriter : Immovable {
 public:
  /// Takes an rtsp:// address, at which it starts to listen, or the path of an .mp4 or .mkv file,
  /// which stays untouched until the first picture. Throws `InputError` if neither is possible.
  [[nodiscard]] static std::unique_ptr<VideoWriter> open(const std::string& target,
                                                         const VideoOptions& options);
  virtual ~VideoWriter() = default;

  /// Chooses an encoder by trying it on that format, or throws `InputError`. Call it before
  /// `write`.
  virtual EncoderChoice prepare(const VideoFormat& format) = 0;
  /// Takes a Mono8 or RGB8 picture of the prepared size, in host memory. Times count from 0, and
  /// must not fall. Throws `FileError` if the file cannot be written.
  virtual void write(const ImageView& picture, std::chrono::nanoseconds time) = 0;
  /// Completes the file, or ends the stream. Nothing may be written afterwards.
  virtual void finish() = 0;
};

}  // namespace cugrab::detail
