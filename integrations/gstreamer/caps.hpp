#pragma once

#include <gst/video/video.h>

#include <cstddef>
#include <vector>

#include "cugrab/image_view.hpp"
#include "owned.hpp"

// These functions translate between cugrab's pixel formats and GStreamer's caps.
namespace cugrab::plugin {

/// Describes the buffers that fixed caps stand for.
struct BufferFormat {
  ImageSpec spec;
  /// It is unknown for Bayer, which GStreamer's video library does not describe.
  GstVideoFormat video = GST_VIDEO_FORMAT_UNKNOWN;
  /// A buffer without a video meta has this many bytes from one row to the next.
  std::size_t default_pitch = 0;
  bool is_cuda = false;

  [[nodiscard]] std::size_t default_bytes() const { return default_pitch * spec.size.height; }
};

/// Throws `InputError` unless the caps name a size and one of the plugin's formats.
[[nodiscard]] BufferFormat parse_caps(const GstCaps* caps);

/// Returns the formats with caps in which an image can be delivered, the most faithful first.
[[nodiscard]] std::vector<PixelFormat> deliverable_as(PixelFormat format);

/// Returns the caps of a format, at any size and rate. They are empty if GStreamer has no such
/// format, or if it is Bayer in CUDA memory.
[[nodiscard]] Owned<GstCaps> caps_of(PixelFormat format, bool is_cuda);

/// Returns the caps of all formats, with ordinary memory before CUDA memory.
[[nodiscard]] Owned<GstCaps> all_caps(bool with_cuda);

void append(Owned<GstCaps>& caps, Owned<GstCaps> more);

/// Returns what both caps allow, in the order of the first. Null caps allow everything.
[[nodiscard]] Owned<GstCaps> intersect(GstCaps* preferred, GstCaps* other);

}  // namespace cugrab::plugin
