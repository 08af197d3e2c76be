#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/internal/video_writer.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab::detail {

/// Returns whether the name is an rtsp:// address, or ends with .mp4 or .mkv.
[[nodiscard]] bool is_video(const std::string& target);

/// Adds the stages that turn any image into the Mono8 or RGB8 that a video takes.
[[nodiscard]] Graph::Node as_video_picture(const Graph::Node& image);

/// Writes images of any format and size to one video. Use it on one thread at a time.
class VideoOutput {
 public:
  /// Starts to listen at an address, but leaves a file untouched. Throws `InputError` if the
  /// target or the options cannot be used.
  VideoOutput(const std::string& target, const VideoOptions& options);

  /// The first call fixes the video's size, and chooses the encoder. Later calls only return it.
  const EncoderChoice& prepare(VideoFormat format);
  /// Takes an image in host memory. The video starts at the first image's time. An image of another
  /// size is scaled to fit, with black bars.
  void write(const ImageView& image, std::chrono::nanoseconds time);
  void finish() { writer_->finish(); }

 private:
  [[nodiscard]] ImageView fitted_picture(const ImageView& image);

  std::string target_;
  std::optional<double> fixed_rate_hz_;
  std::unique_ptr<VideoWriter> writer_;
  std::optional<EncoderChoice> encoder_;
  Size size_;
  std::optional<Pipeline> fitter_;
  bool has_warned_of_size_ = false;
  std::chrono::nanoseconds origin_{0};
  std::uint64_t count_ = 0;
};

}  // namespace cugrab::detail
