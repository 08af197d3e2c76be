#pragma once

#include <gst/video/video.h>

#include "cugrab/internal/video_writer.hpp"
#include "gstreamer.hpp"

namespace cugrab::detail {

/// Converts pictures to what every H.264 encoder and player takes: I420 with BT.709's matrix and
/// the limited range. The last column and row are repeated to make the size even and at least 16.
class YuvPictures : Immovable {
 public:
  explicit YuvPictures(const VideoFormat& format);
  ~YuvPictures();

  [[nodiscard]] const VideoFormat& format() const noexcept { return format_; }
  [[nodiscard]] GstCaps* caps() const noexcept { return caps_.get(); }

  /// Takes Mono8 or RGB8. The buffer comes from a pool, and returns there.
  [[nodiscard]] GstMiniOwner<GstBuffer> convert(const ImageView& picture);

 private:
  VideoFormat format_;
  GstVideoInfo layout_{};
  GstMiniOwner<GstCaps> caps_;
  GstOwner<GstBufferPool> pool_;
};

}  // namespace cugrab::detail
