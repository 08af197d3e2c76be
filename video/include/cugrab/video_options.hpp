#pragma once

#include <optional>
#include <string>

namespace cugrab {

/// Says how a video file or an RTSP stream is encoded. The codec is always H.264.
struct VideoOptions {
  /// Names one of GStreamer's H.264 encoders, such as "openh264enc", or several with commas between
  /// them. The first that works is used. By default, NVIDIA's hardware encoders are tried first.
  std::string encoder{};
  /// By default, x264 keeps a constant quality, and other encoders get 0.15 bits for each pixel.
  std::optional<int> bitrate_kbps{};
  /// Plays the frames at this rate and without pauses, whatever their own times are.
  std::optional<double> rate_hz{};
};

}  // namespace cugrab
