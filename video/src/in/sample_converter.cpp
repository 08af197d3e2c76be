#include "sample_converter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

std::optional<PixelFormat> format_with_layout_of(GstVideoFormat format) {
  switch (format) {
    case GST_VIDEO_FORMAT_GRAY8: return PixelFormat::mono8;
    case GST_VIDEO_FORMAT_GRAY16_LE: return PixelFormat::mono16;
    case GST_VIDEO_FORMAT_RGB: return PixelFormat::rgb8;
    case GST_VIDEO_FORMAT_BGR: return PixelFormat::bgr8;
    case GST_VIDEO_FORMAT_RGBA: return PixelFormat::rgba8;
    case GST_VIDEO_FORMAT_BGRA: return PixelFormat::bgra8;
    default: return std::nullopt;
  }
}

PixelFormat format_that_holds(const GstVideoFormatInfo* format) {
  const bool is_deep = format->depth[0] > 8;
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY(format)) {
    return is_deep ? PixelFormat::mono16 : PixelFormat::mono8;
  }
  return is_deep ? PixelFormat::rgb16 : PixelFormat::rgb8;
}

bool unpacks_to_words(const GstVideoFormatInfo* format) {
  return format->unpack_format == GST_VIDEO_FORMAT_AYUV64 ||
         format->unpack_format == GST_VIDEO_FORMAT_ARGB64;
}

}  // namespace

SampleConverter::SampleConverter(const GstCaps* caps, std::string_view orientation) {
  const GstStructure* fields = GST(gst_caps_get_structure)(caps, 0);
  if (GST(gst_structure_has_name)(fields, "video/x-bayer") != FALSE) {
    describe_mosaic(fields);
    return;
  }
  if (GST(gst_video_info_from_caps)(&info_, caps) == FALSE || info_.finfo->unpack_func == nullptr) {
    throw InputError("its caps describe no image. Give them a format, a width and a height.");
  }
  require_valid_size("its image", info_.width, info_.height);
  // GStreamer replaces the whole colorimetry if it names no matrix, and so forgets the range.
  GstVideoColorimetry stated{};
  const char* colorimetry = GST(gst_structure_get_string)(fields, "colorimetry");
  if (colorimetry != nullptr &&
      GST(gst_video_colorimetry_from_string)(&stated, colorimetry) != FALSE) {
    info_.colorimetry.range = stated.range;
  }
  const auto is_any_of = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), orientation) != names.end();
  };
  is_transposed_ = ends_with(orientation, "-90") || ends_with(orientation, "-270");
  reverses_x_ = is_any_of({"rotate-180", "rotate-270", "flip-rotate-0", "flip-rotate-270"});
  reverses_y_ = is_any_of({"rotate-90", "rotate-180", "flip-rotate-180", "flip-rotate-270"});

  const std::optional<PixelFormat> own = format_with_layout_of(info_.finfo->format);
  has_own_layout_ = own && !is_transposed_ && !reverses_x_ && !reverses_y_;
  spec_.size = is_transposed_ ? Size{info_.height, info_.width} : Size{info_.width, info_.height};
  spec_.format = has_own_layout_ ? *own : format_that_holds(info_.finfo);
  constexpr std::size_t spare_pixels = 16;  // Some formats are unpacked in groups of pixels.
  row_.resize(4 * (info_.width + spare_pixels));
}

void SampleConverter::describe_mosaic(const GstStructure* caps) {
  is_mosaic_ = true;
  GST(gst_structure_get_int)(caps, "width", &spec_.size.width);
  GST(gst_structure_get_int)(caps, "height", &spec_.size.height);
  require_valid_size("its image", spec_.size.width, spec_.size.height);
  const char* given = GST(gst_structure_get_string)(caps, "format");
  const std::string_view name = given != nullptr ? given : "";
  for (const std::string_view pattern : {"rggb", "grbg", "gbrg", "bggr"}) {
    for (const int bits : {8, 10, 12, 16}) {
      if (bits == 8 ? name != pattern : name != fmt::format("{}{}le", pattern, bits)) continue;
      spec_.format = parse_pixel_format(fmt::format("Bayer{}{}", pattern.substr(0, 2), bits));
      return;
    }
  }
  throw InputError(fmt::format(
      "its Bayer format is '{}'. Use one with 8 bits, or 10, 12 or 16 in little-endian order.",
      name));
}

bool SampleConverter::fits(GstBuffer* buffer) const {
  const std::size_t bytes = GST(gst_buffer_get_size)(buffer);
  if (is_mosaic_) return bytes >= dense_bytes(spec_);
  const GType layout = GST(gst_video_meta_api_get_type)();
  return bytes >= info_.size || GST(gst_buffer_get_meta)(buffer, layout) != nullptr;
}

/// GStreamer's own converter is not used, because its 8-bit arithmetic makes white 253.
SampleConverter::Matrix SampleConverter::matrix(float white) const {
  const GstVideoFormatInfo* format = info_.finfo;
  const float level = (white + 1) / 256;  // It is one step of an 8-bit sample.
  Matrix result{};
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY(format)) {
    result.fill({1 / white, 0, 0, 0});
    return result;
  }
  if (GST_VIDEO_FORMAT_INFO_IS_RGB(format)) {
    for (std::size_t i = 0; i < 3; ++i) result[i][i] = 1 / white;
    result[3] = {0.299F / white, 0.587F / white, 0.114F / white, 0};
    return result;
  }
  double red_share = 0.299;
  double blue_share = 0.114;
  GST(gst_video_color_matrix_get_Kr_Kb)(info_.colorimetry.matrix, &red_share, &blue_share);
  const auto kr = static_cast<float>(red_share);
  const auto kb = static_cast<float>(blue_share);
  const float kg = 1 - kr - kb;
  const bool is_full = info_.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  const float full = (white + 1) * (1 - 1 / static_cast<float>(1U << format->depth[0]));
  const float y = 1 / (is_full ? full : 219 * level);
  const float c = 2 / (is_full ? full : 224 * level);
  result = {{{y, 0, c * (1 - kr)},
             {y, -c * kb * (1 - kb) / kg, -c * kr * (1 - kr) / kg},
             {y, c * (1 - kb), 0},
             {y, 0, 0}}};
  for (auto& row : result) row[3] = -level * ((is_full ? 0 : 16 * y) + 128 * (row[1] + row[2]));
  return result;
}

template <class In, class Out, int Channels>
void SampleConverter::convert(const GstVideoFrame& frame, std::uint8_t* pixels) {
  constexpr float white = std::numeric_limits<Out>::max();
  Matrix weights = matrix(std::numeric_limits<In>::max());
  for (auto& row : weights) {
    for (float& weight : row) weight *= white;
    row[3] += 0.5F;
  }
  // Deep YUV is defined by shifting its samples, and deep gray and RGB by scaling them.
  const auto flags =
      static_cast<GstVideoPackFlags>(  // NOLINT(*EnumCastOutOfRange): they are flags.
          (GST_VIDEO_INFO_IS_YUV(&info_) ? GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE : 0) |
          (GST_VIDEO_FRAME_IS_INTERLACED(&frame) ? GST_VIDEO_PACK_FLAG_INTERLACED : 0));
  const std::ptrdiff_t width = info_.width;
  const std::ptrdiff_t height = info_.height;
  const std::ptrdiff_t x_step = Channels * (is_transposed_ ? height : 1);
  const std::ptrdiff_t y_step = Channels * (is_transposed_ ? 1 : width);
  const std::ptrdiff_t step = reverses_x_ ? -x_step : x_step;
  for (int y = 0; y < height; ++y) {
    info_.finfo->unpack_func(info_.finfo, flags, row_.data(), frame.data, frame.info.stride, 0, y,
                             info_.width);
    const In* in = reinterpret_cast<const In*>(row_.data());
    Out* out = reinterpret_cast<Out*>(pixels) + (reverses_y_ ? height - 1 - y : y) * y_step +
               (reverses_x_ ? (width - 1) * x_step : 0);
    for (std::ptrdiff_t x = 0; x < width; ++x, in += 4) {
      const std::array<float, 3> samples{static_cast<float>(in[1]), static_cast<float>(in[2]),
                                         static_cast<float>(in[3])};
#pragma GCC unroll 3
      for (int channel = 0; channel < Channels; ++channel) {
        const auto& row = weights[Channels == 1 ? 3 : channel];
        const auto value = static_cast<int>(row[0] * samples[0] + row[1] * samples[1] +
                                            row[2] * samples[2] + row[3]);
        out[x * step + channel] = static_cast<Out>(std::clamp(value, 0, static_cast<int>(white)));
      }
    }
  }
}

void SampleConverter::copy_rows(const std::uint8_t* first, std::size_t stride,
                                std::uint8_t* pixels) const {
  const std::size_t rows = spec_.size.height;
  const std::size_t bytes = dense_bytes(spec_) / rows;
  for (std::size_t y = 0; y < rows; ++y) std::memcpy(pixels + y * bytes, first + y * stride, bytes);
}

void SampleConverter::write(GstBuffer* buffer, PixelFormat format, std::uint8_t* pixels) {
  constexpr const char* unreadable = "a frame cannot be read from GStreamer's memory.";
  if (is_mosaic_) {
    GstMapInfo map;
    if (GST(gst_buffer_map)(buffer, &map, GST_MAP_READ) == FALSE) throw InputError(unreadable);
    // Elements differ in how they pad the rows of a mosaic.
    copy_rows(map.data, map.size / spec_.size.height, pixels);
    return GST(gst_buffer_unmap)(buffer, &map);
  }
  GstVideoFrame frame;
  if (GST(gst_video_frame_map)(&frame, &info_, buffer, GST_MAP_READ) == FALSE) {
    throw InputError(unreadable);
  }
  const auto convert_from = [&](auto sample) {
    using In = decltype(sample);
    if (format == PixelFormat::mono8) return convert<In, std::uint8_t, 1>(frame, pixels);
    if (format == PixelFormat::mono16) return convert<In, std::uint16_t, 1>(frame, pixels);
    if (format == PixelFormat::rgb8) return convert<In, std::uint8_t, 3>(frame, pixels);
    return convert<In, std::uint16_t, 3>(frame, pixels);
  };
  if (has_own_layout_ && format == spec_.format) {
    copy_rows(static_cast<const std::uint8_t*>(frame.data[0]), frame.info.stride[0], pixels);
  } else {
    unpacks_to_words(info_.finfo) ? convert_from(std::uint16_t{}) : convert_from(std::uint8_t{});
  }
  GST(gst_video_frame_unmap)(&frame);
}

}  // namespace cugrab::detail
