#pragma once

#include <gst/video/video.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "cugrab/image_view.hpp"
#include "gstreamer.hpp"

namespace cugrab::detail {

/// Turns the buffers that have one set of caps into upright images without padding, in one pass.
class SampleConverter {
 public:
  /// `orientation` is the value of GStreamer's tag image-orientation, or is empty. Throws
  /// `InputError` if the caps describe no image that cugrab can hold.
  SampleConverter(const GstCaps* caps, std::string_view orientation);

  /// Has YUV samples count from 0 to the highest value, whatever the caps say.
  void assume_full_range() noexcept { info_.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255; }

  [[nodiscard]] const ImageSpec& spec() const noexcept { return spec_; }
  /// Tells whether the buffer is large enough for the image that the caps describe.
  [[nodiscard]] bool fits(GstBuffer* buffer) const;
  /// `format` is as in `VideoReader::write`.
  void write(GstBuffer* buffer, PixelFormat format, std::uint8_t* pixels);

 private:
  /// It gives red, green, blue and gray, from 0 to 1, from a pixel's three samples and a 1.
  using Matrix = std::array<std::array<float, 4>, 4>;

  void describe_mosaic(const GstStructure* caps);
  [[nodiscard]] Matrix matrix(float white) const;
  void copy_rows(const std::uint8_t* first, std::size_t stride, std::uint8_t* pixels) const;
  template <class In, class Out, int Channels>
  void convert(const GstVideoFrame& frame, std::uint8_t* pixels);

  ImageSpec spec_;
  GstVideoInfo info_{};
  bool is_mosaic_ = false;
  bool has_own_layout_ = false;  ///< The buffer's rows are already those of `spec_`.
  bool is_transposed_ = false;
  bool reverses_x_ = false;  ///< The buffer's rows run backwards in the upright image.
  bool reverses_y_ = false;
  std::vector<std::uint16_t> row_;  ///< It holds one row with four samples a pixel, alpha first.
};

}  // namespace cugrab::detail
