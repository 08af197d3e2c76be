#include "caps.hpp"

#include <array>
#include <string_view>

#include "cugrab/error.hpp"

namespace cugrab::plugin {
namespace {

constexpr const char* cuda_feature = "memory:CUDAMemory";

struct NamedFormat {
  PixelFormat format;
  const char* name;

  [[nodiscard]] GstVideoFormat video() const { return gst_video_format_from_string(name); }
  [[nodiscard]] bool is_bayer() const { return video() == GST_VIDEO_FORMAT_UNKNOWN; }
};

// RGB is first because a filter's upstream takes the first format that it can, and most stages
// accept RGB. A format's first name is the name under which it is delivered.
constexpr std::array<NamedFormat, 18> named_formats{{{PixelFormat::rgb8, "RGB"},
                                                     {PixelFormat::bgr8, "BGR"},
                                                     {PixelFormat::rgba8, "RGBA"},
                                                     {PixelFormat::bgra8, "BGRA"},
                                                     {PixelFormat::rgba8, "RGBx"},
                                                     {PixelFormat::bgra8, "BGRx"},
                                                     {PixelFormat::mono8, "GRAY8"},
                                                     {PixelFormat::mono16, "GRAY16_LE"},
                                                     {PixelFormat::yuv422_uyvy, "UYVY"},
                                                     {PixelFormat::yuv422_yuyv, "YUY2"},
                                                     {PixelFormat::bayer_rg8, "rggb"},
                                                     {PixelFormat::bayer_gr8, "grbg"},
                                                     {PixelFormat::bayer_gb8, "gbrg"},
                                                     {PixelFormat::bayer_bg8, "bggr"},
                                                     {PixelFormat::bayer_rg16, "rggb16le"},
                                                     {PixelFormat::bayer_gr16, "grbg16le"},
                                                     {PixelFormat::bayer_gb16, "gbrg16le"},
                                                     {PixelFormat::bayer_bg16, "bggr16le"}}};

Owned<GstCaps> named_caps(const NamedFormat& named, bool is_cuda) {
  constexpr int longest_side = 65535;
  if (is_cuda && named.is_bayer()) return Owned<GstCaps>(gst_caps_new_empty());
  Owned<GstCaps> caps(gst_caps_new_simple(
      named.is_bayer() ? "video/x-bayer" : "video/x-raw", "format", G_TYPE_STRING, named.name,
      "width", GST_TYPE_INT_RANGE, 1, longest_side, "height", GST_TYPE_INT_RANGE, 1, longest_side,
      "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, nullptr));
  if (channels(named.format) == 2) {
    // cugrab reads YUV as full-range BT.601, and GStreamer would assume the limited range.
    gst_caps_set_simple(caps.get(), "colorimetry", G_TYPE_STRING, "1:4:0:0", nullptr);
  }
  if (is_cuda) gst_caps_set_features(caps.get(), 0, gst_caps_features_from_string(cuda_feature));
  return caps;
}

}  // namespace

BufferFormat parse_caps(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const char* name = gst_structure_get_string(fields, "format");
  Size size;
  gst_structure_get_int(fields, "width", &size.width);
  gst_structure_get_int(fields, "height", &size.height);
  for (const NamedFormat& named : named_formats) {
    if (g_strcmp0(name, named.name) != 0 || size.width < 1 || size.height < 1) continue;
    // Bayer rows are padded to four pixels, and other rows to four bytes.
    const std::size_t pitch = named.is_bayer() ? row_bytes(GST_ROUND_UP_4(size.width), named.format)
                                               : (row_bytes(size.width, named.format) + 3) / 4 * 4;
    return {{size, named.format},
            named.video(),
            pitch,
            gst_caps_features_contains(gst_caps_get_features(caps, 0), cuda_feature) != FALSE};
  }
  throw InputError("cugrab cannot use the caps " + describe(caps) + ".");
}

std::vector<PixelFormat> deliverable_as(PixelFormat format) {
  const std::string name = to_string(format);
  const bool is_deep = bits_per_pixel(format) > 8;
  constexpr std::string_view bayer = "Bayer";
  if (name.compare(0, bayer.size(), bayer) == 0) {
    const std::string pattern = name.substr(0, bayer.size() + 2);
    std::vector formats{parse_pixel_format(pattern + "8"), PixelFormat::rgb8};
    if (is_deep) formats.insert(formats.begin(), parse_pixel_format(pattern + "16"));
    return formats;
  }
  if (channels(format) == 0) return {};
  if (channels(format) == 1 && is_deep) return {PixelFormat::mono16, PixelFormat::mono8};
  if (format == PixelFormat::mono8) return {format};
  if (format == PixelFormat::rgb8 || bit_depth(format) > 8) return {PixelFormat::rgb8};
  return {format, PixelFormat::rgb8};
}

Owned<GstCaps> caps_of(PixelFormat format, bool is_cuda) {
  for (const NamedFormat& named : named_formats) {
    if (named.format == format) return named_caps(named, is_cuda);
  }
  return Owned<GstCaps>(gst_caps_new_empty());
}

Owned<GstCaps> all_caps(bool with_cuda) {
  Owned<GstCaps> caps(gst_caps_new_empty());
  for (const NamedFormat& named : named_formats) append(caps, named_caps(named, false));
  if (!with_cuda) return caps;
  for (const NamedFormat& named : named_formats) append(caps, named_caps(named, true));
  return caps;
}

void append(Owned<GstCaps>& caps, Owned<GstCaps> more) {
  caps.reset(gst_caps_merge(caps.release(), more.release()));
}

Owned<GstCaps> intersect(GstCaps* preferred, GstCaps* other) {
  if (preferred == nullptr) return Owned<GstCaps>(gst_caps_ref(other));
  return Owned<GstCaps>(gst_caps_intersect_full(preferred, other, GST_CAPS_INTERSECT_FIRST));
}

}  // namespace cugrab::plugin
