#include "video_formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab::detail {
namespace {

/// Older kernels' headers lack some of these codes' names.
constexpr std::uint32_t code(std::string_view letters) {
  return v4l2_fourcc(letters[0], letters[1], letters[2], letters[3]);
}

bool is_yuv422(std::uint32_t fourcc) {
  return fourcc == V4L2_PIX_FMT_YUYV || fourcc == V4L2_PIX_FMT_UYVY;
}

template <class Format>
bool has_limited_yuv(const Format& format) {
  if (!is_yuv422(format.pixelformat)) return false;
  return format.quantization == V4L2_QUANTIZATION_DEFAULT
             ? format.colorspace != V4L2_COLORSPACE_JPEG
             : format.quantization == V4L2_QUANTIZATION_LIM_RANGE;
}

}  // namespace

std::string FourccFormat::name() const {
  return own_name != nullptr ? own_name : to_string(format);
}

bool FourccFormat::is_jpeg() const noexcept {
  return fourcc == V4L2_PIX_FMT_MJPEG || fourcc == V4L2_PIX_FMT_JPEG;
}

const std::vector<FourccFormat>& video_formats() {
  using F = PixelFormat;
  static const std::vector<FourccFormat> all{
      {code("GREY"), F::mono8},
      {code("Y10 "), F::mono10},
      {code("Y12 "), F::mono12},
      {code("Y14 "), F::mono14},
      {code("Y16 "), F::mono16},
      {code("Y10P"), F::mono10_mipi},
      {code("Y12P"), F::mono12_mipi},
      {code("RGGB"), F::bayer_rg8},
      {code("GRBG"), F::bayer_gr8},
      {code("GBRG"), F::bayer_gb8},
      {code("BA81"), F::bayer_bg8},
      {code("RG10"), F::bayer_rg10},
      {code("BA10"), F::bayer_gr10},
      {code("GB10"), F::bayer_gb10},
      {code("BG10"), F::bayer_bg10},
      {code("RG12"), F::bayer_rg12},
      {code("BA12"), F::bayer_gr12},
      {code("GB12"), F::bayer_gb12},
      {code("BG12"), F::bayer_bg12},
      {code("RG16"), F::bayer_rg16},
      {code("GR16"), F::bayer_gr16},
      {code("GB16"), F::bayer_gb16},
      {code("BYR2"), F::bayer_bg16},
      {code("pRAA"), F::bayer_rg10_mipi},
      {code("pgAA"), F::bayer_gr10_mipi},
      {code("pGAA"), F::bayer_gb10_mipi},
      {code("pBAA"), F::bayer_bg10_mipi},
      {code("pRCC"), F::bayer_rg12_mipi},
      {code("pgCC"), F::bayer_gr12_mipi},
      {code("pGCC"), F::bayer_gb12_mipi},
      {code("pBCC"), F::bayer_bg12_mipi},
      {code("RGB3"), F::rgb8},
      {code("BGR3"), F::bgr8},
      {code("AB24"), F::rgba8},
      {code("XB24"), F::rgba8},
      {code("AR24"), F::bgra8},
      {code("XR24"), F::bgra8},
      {code("YUYV"), F::yuv422_yuyv},
      {code("UYVY"), F::yuv422_uyvy},
      {code("MJPG"), F::rgb8, "MJPEG"},
      {code("JPEG"), F::rgb8, "MJPEG"},
      {code("NV12"), F::mono8, "NV12", {1, 1, 2}},
      {code("NM12"), F::mono8, "NV12M", {1, 1, 2}},
      {code("NV16"), F::mono8, "NV16", {1, 1, 1}},
      {code("NM16"), F::mono8, "NV16M", {1, 1, 1}},
      {code("YU12"), F::mono8, "YUV420", {2, 2, 2}},
      {code("YM12"), F::mono8, "YUV420M", {2, 2, 2}},
  };
  return all;
}

const FourccFormat* find_video_format(std::uint32_t fourcc) {
  for (const FourccFormat& format : video_formats()) {
    if (format.fourcc == fourcc) return &format;
  }
  return nullptr;
}

std::string fourcc_text(std::uint32_t fourcc) {
  std::string text;
  for (; fourcc != 0; fourcc >>= 8U) text += static_cast<char>(std::max(fourcc & 0x7FU, 0x20U));
  return text;
}

bool has_spare_bits(PixelFormat format) {
  return bits_per_pixel(format) == 16 && bit_depth(format) > 8 && bit_depth(format) < 16;
}

DriverFormat::DriverFormat(const v4l2_format& given) {
  if (given.type == V4L2_BUF_TYPE_VIDEO_CAPTURE) {
    const v4l2_pix_format& single = given.fmt.pix;
    fourcc = single.pixelformat;
    width = single.width;
    height = single.height;
    planes[0] = {single.bytesperline, single.sizeimage};
    is_limited_yuv = has_limited_yuv(single);
    return;
  }
  const v4l2_pix_format_mplane& multi = given.fmt.pix_mp;
  fourcc = multi.pixelformat;
  width = multi.width;
  height = multi.height;
  is_limited_yuv = has_limited_yuv(multi);
  plane_count = std::clamp<std::size_t>(multi.num_planes, 1, max_video_planes);
  for (std::size_t i = 0; i < plane_count; ++i) {
    planes[i] = {multi.plane_fmt[i].bytesperline, multi.plane_fmt[i].sizeimage};
  }
}

v4l2_format DriverFormat::as_request(std::uint32_t buffer_type) const {
  v4l2_format request{};
  request.type = buffer_type;
  const auto fill = [&](auto& format) {
    format.pixelformat = fourcc;
    format.width = width;
    format.height = height;
    format.field = V4L2_FIELD_NONE;
    if (!is_yuv422(fourcc)) return;
    format.flags = 2;  // Headers from Linux 5.10 on call this V4L2_PIX_FMT_FLAG_SET_CSC.
    format.colorspace = V4L2_COLORSPACE_SRGB;  // Without a colour space, Linux ignores the rest.
    format.ycbcr_enc = V4L2_YCBCR_ENC_601;
    format.quantization = V4L2_QUANTIZATION_FULL_RANGE;
  };
  if (buffer_type == V4L2_BUF_TYPE_VIDEO_CAPTURE) {
    fill(request.fmt.pix);
    request.fmt.pix.priv = V4L2_PIX_FMT_PRIV_MAGIC;
    request.fmt.pix.bytesperline = planes[0].pitch_bytes;
  } else {
    fill(request.fmt.pix_mp);
    request.fmt.pix_mp.num_planes = static_cast<std::uint8_t>(plane_count);
    request.fmt.pix_mp.plane_fmt[0].bytesperline = planes[0].pitch_bytes;
  }
  return request;
}

VideoLayout::VideoLayout(const DriverFormat& given, int sample_shift)
    : driver(given), video(find_video_format(given.fourcc)) {
  if (video == nullptr) {
    throw InputError(fmt::format("cugrab cannot take the camera's format '{}'. Set PixelFormat.",
                                 fourcc_text(given.fourcc)));
  }
  require_valid_size("the camera's image", given.width, given.height);
  image = {{static_cast<int>(given.width), static_cast<int>(given.height)}, video->format};
  require_whole_groups(image);

  const std::size_t row = row_bytes(image.size.width, image.format);
  const auto [pitch, size] = given.planes[0];
  pitch_bytes = video->is_jpeg() || pitch == 0 ? row : pitch;
  const std::size_t span = video->is_jpeg() ? 1 : pitch_bytes * (given.height - 1) + row;
  if (pitch_bytes < row || size < span) {
    throw InputError(fmt::format(
        "the driver offers {} bytes, in rows of {}, which cannot hold a {} image. Choose another "
        "size or format.",
        size, pitch, to_string(image)));
  }

  if (!has_spare_bits(image.format) || sample_shift == 0) return;
  const FormatTraits own = traits(image.format);
  if (own.depth + sample_shift > 16) {
    throw InputError(fmt::format("SampleShift is at most {} for {}, and not {}.", 16 - own.depth,
                                 own.name, sample_shift));
  }
  // Samples at the top of their words are already a 16-bit image, which the CPU need not touch.
  if (own.depth + sample_shift == 16) {
    image.format = format_holding(own.family, 16, own.order);
  } else {
    cpu_shift = sample_shift;
  }
}

FlowSetInfo VideoLayout::needs() const {
  constexpr std::size_t alignment_bytes = 16;  // It lets a kernel use its widest loads.
  if (video->is_jpeg()) return {{{dense_bytes(image), alignment_bytes}}};
  FlowSetInfo info;
  for (std::size_t i = 0; i < driver.plane_count; ++i) {
    info.flows.push_back({driver.planes[i].size_bytes, alignment_bytes});
  }
  return info;
}

void VideoLayout::describe(const FilledPlanes& filled, PayloadReport& report) const noexcept {
  const auto add = [&](PartKind kind, const Extent& extent, Size size, std::size_t pitch) {
    const auto padding = static_cast<std::int64_t>(pitch - row_bytes(size.width, image.format));
    report.parts[report.part_count++] = {kind,        extent,       size.width,
                                         size.height, image.format, padding};
  };
  add(PartKind::image, filled[0], image.size, pitch_bytes);

  const auto [planes, width_divisor, height_divisor] = video->chroma;
  const Size chroma{image.size.width / width_divisor, image.size.height / height_divisor};
  std::size_t start = pitch_bytes * image.size.height;
  for (std::size_t i = 1; i <= static_cast<std::size_t>(planes); ++i) {
    if (i < driver.plane_count) {
      add(PartKind::plane, filled[i], chroma, driver.planes[i].pitch_bytes);
      continue;
    }
    const std::size_t pitch = pitch_bytes / width_divisor;
    const Extent& all = filled[0];
    add(PartKind::plane, {0, all.offset + start, all.bytes - std::min(all.bytes, start)}, chroma,
        pitch);
    start += pitch * chroma.height;
  }
}

}  // namespace cugrab::detail
