#include "yuv_pictures.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

namespace cugrab::detail {
namespace {

constexpr int no_colour = 128;

int encoded_length(int pixels) { return std::max(16, pixels + pixels % 2); }

void luma_of_gray(const std::uint8_t* gray, int width, std::uint8_t* luma) {
  // This equals 16 + 219 / 255 of the value to within rounding, and fits in 16-bit lanes.
  for (int x = 0; x < width; ++x) luma[x] = static_cast<std::uint8_t>((gray[x] * 220 + 4208) >> 8);
}

// The factors below are BT.709's for the limited range, times 65,536.
void luma_of_rgb(const std::uint8_t* rgb, int width, std::uint8_t* luma) {
  for (int x = 0; x < width; ++x, rgb += 3) {
    const int sum = 11966 * rgb[0] + 40254 * rgb[1] + 4064 * rgb[2];
    luma[x] = static_cast<std::uint8_t>((sum + (33 << 15)) >> 16);
  }
}

/// Each result is the colour of a block of 2x2 pixels. With a `step` of 0, the block's left column
/// stands for its right column too.
template <int step>
void chroma_of_rgb(const std::uint8_t* __restrict upper, const std::uint8_t* __restrict lower,
                   int count, std::uint8_t* __restrict blue_difference,
                   std::uint8_t* __restrict red_difference) {
  constexpr int offset = (2 * no_colour + 1) << 17;
  for (int x = 0; x < count; ++x, upper += 2 * step, lower += 2 * step) {
    const auto sum = [&](int c) { return upper[c] + upper[step + c] + lower[c] + lower[step + c]; };
    const int r = sum(0);
    const int g = sum(1);
    const int b = sum(2);
    blue_difference[x] =
        static_cast<std::uint8_t>((28784 * b - 6596 * r - 22188 * g + offset) >> 18);
    red_difference[x] =
        static_cast<std::uint8_t>((28784 * r - 26145 * g - 2639 * b + offset) >> 18);
  }
}

void fill_planes(const ImageView& picture, const GstVideoInfo& layout, std::uint8_t* planes) {
  const auto in = [&](int y) {
    return picture.row<const std::uint8_t>(std::min(y, picture.height() - 1));
  };
  const auto out = [&](int plane, int y) {
    return planes + layout.offset[plane] + static_cast<std::size_t>(y) * layout.stride[plane];
  };
  const int width = picture.width();
  const bool is_gray = picture.format() == PixelFormat::mono8;
  for (int y = 0; y < layout.height; ++y) {
    std::uint8_t* luma = out(0, y);
    is_gray ? luma_of_gray(in(y), width, luma) : luma_of_rgb(in(y), width, luma);
    std::fill(luma + width, luma + layout.width, luma[width - 1]);
    if (is_gray || y % 2 == 0) continue;
    const int whole = width / 2;
    const int last = 3 * (width - 1);
    chroma_of_rgb<3>(in(y - 1), in(y), whole, out(1, y / 2), out(2, y / 2));
    chroma_of_rgb<0>(in(y - 1) + last, in(y) + last, layout.width / 2 - whole,
                     out(1, y / 2) + whole, out(2, y / 2) + whole);
  }
  if (is_gray) std::memset(out(1, 0), no_colour, layout.size - layout.offset[1]);
}

}  // namespace

YuvPictures::YuvPictures(const VideoFormat& format) : format_(format) {
  GST(gst_video_info_set_format)
  (&layout_, GST_VIDEO_FORMAT_I420, encoded_length(format.size.width),
   encoded_length(format.size.height));
  GST(gst_video_colorimetry_from_string)(&layout_.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  layout_.chroma_site = GST_VIDEO_CHROMA_SITE_JPEG;
  GST(gst_util_double_to_fraction)(format.rate_hz, &layout_.fps_n, &layout_.fps_d);
  caps_.reset(GST(gst_video_info_to_caps)(&layout_));

  pool_.reset(GST(gst_buffer_pool_new)());
  GstStructure* config = GST(gst_buffer_pool_get_config)(pool_.get());
  GST(gst_buffer_pool_config_set_params)(config, caps(), static_cast<guint>(layout_.size), 2, 0);
  GST(gst_buffer_pool_set_config)(pool_.get(), config);
  GST(gst_buffer_pool_set_active)(pool_.get(), TRUE);
}

YuvPictures::~YuvPictures() { GST(gst_buffer_pool_set_active)(pool_.get(), FALSE); }

GstMiniOwner<GstBuffer> YuvPictures::convert(const ImageView& picture) {
  GstBuffer* taken = nullptr;
  GST(gst_buffer_pool_acquire_buffer)(pool_.get(), &taken, nullptr);
  GstMiniOwner<GstBuffer> buffer(taken);
  GstMapInfo mapped{};
  if (!buffer || GST(gst_buffer_map)(taken, &mapped, GST_MAP_WRITE) == FALSE)
    throw std::bad_alloc();
  fill_planes(picture, layout_, mapped.data);
  GST(gst_buffer_unmap)(taken, &mapped);
  return buffer;
}

}  // namespace cugrab::detail
