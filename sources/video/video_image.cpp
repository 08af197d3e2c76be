#include "video_image.hpp"

#include <fmt/format.h>

#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {
namespace {

bool is_mosaic(PixelFormat format) { return traits(format).family == Family::bayer; }

}  // namespace

void VideoImage::describe(Description& description) const {
  std::vector<PixelFormat> formats{own_.format};
  for (const PixelFormat format : pixel_formats()) {
    const bool is_conversion = format == PixelFormat::mono8 || format == PixelFormat::mono16 ||
                               format == PixelFormat::rgb8 || format == PixelFormat::rgb16;
    // A video file cannot say that it is a mosaic, so the user may.
    const bool is_label = is_mosaic(format) && channels(own_.format) == 1 &&
                          bit_depth(format) == bit_depth(own_.format) &&
                          bits_per_pixel(format) == bits_per_pixel(own_.format);
    if (format != own_.format && (is_label || (is_conversion && !is_mosaic(own_.format)))) {
      formats.push_back(format);
    }
  }
  description.begin_category("ImageFormatControl");
  description.add_constant({"Width", "The width of the video."}, own_.size.width);
  description.add_constant({"Height", "The height of the video."}, own_.size.height);
  description.add_choice(
      {"PixelFormat", "The frames are converted to this.", Description::Settable::before_start},
      Register::format, Description::of_formats(formats));
  description.power_on().set(Register::width, own_.size.width);
  description.power_on().set(Register::height, own_.size.height);
}

void VideoImage::require_match(const DecodedFrame& frame, std::uint64_t frames_before) const {
  if (matches(frame)) return;
  throw InputError(fmt::format(
      "{} changes from {} to {} after {} frames. To read it all at one size, use 'gst:' with a "
      "pipeline that ends in: videoconvert ! videoscale ! "
      "video/x-raw,format=RGB,width={},height={}",
      name_, to_string(own_), to_string(frame.spec), frames_before, own_.size.width,
      own_.size.height));
}

void VideoImage::write(VideoReader& reader, PixelFormat chosen, std::uint8_t* pixels) const {
  reader.write(is_mosaic(chosen) ? own_.format : chosen, pixels);
}

}  // namespace cugrab::detail
