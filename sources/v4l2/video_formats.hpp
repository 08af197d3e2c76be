#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/flow_set_pool.hpp"
#include "cugrab/internal/payload_report.hpp"
#include "video_node.hpp"

namespace cugrab::detail {

/// A V4L2 pixel format that cugrab can take.
struct FourccFormat {
  /// Describes the planes that follow the luma of a planar YUV format.
  struct Chroma {
    int planes = 0;
    int width_divisor = 1;  ///< It is 1 if a plane has both components, which alternate.
    int height_divisor = 1;
  };

  std::uint32_t fourcc = 0;
  PixelFormat format{};  ///< It is the format of a frame's first image.
  /// The entry of the feature PixelFormat has this name. If it is null, `format` gives the name.
  const char* own_name = nullptr;
  Chroma chroma{};

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_jpeg() const noexcept;
};

/// Several of these have one name, and the first of those is preferred.
[[nodiscard]] const std::vector<FourccFormat>& video_formats();
/// The result is null for a format that cugrab cannot take.
[[nodiscard]] const FourccFormat* find_video_format(std::uint32_t fourcc);
[[nodiscard]] std::string fourcc_text(std::uint32_t fourcc);

constexpr std::size_t max_video_planes = 3;

/// Holds what the single-planar and the multi-planar interface both say about a format.
struct DriverFormat {
  struct Plane {
    std::uint32_t pitch_bytes = 0;
    std::uint32_t size_bytes = 0;
  };

  DriverFormat() = default;
  explicit DriverFormat(const v4l2_format& given);
  /// Returns a request for this format, in which the driver chooses each plane's size. It asks for
  /// YUV as cugrab reads it, which is full-range BT.601.
  [[nodiscard]] v4l2_format as_request(std::uint32_t buffer_type) const;

  std::uint32_t fourcc = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::size_t plane_count = 1;
  std::array<Plane, max_video_planes> planes{};
  bool is_limited_yuv = false;  ///< It is YUV422 whose luma goes from 16 to 235.
};

/// Says where the driver has put a frame's bytes in each of a buffer's planes.
using FilledPlanes = std::array<Extent, max_video_planes>;

/// Describes how the driver's buffers become frames.
struct VideoLayout {
  /// `sample_shift` is how far left of its place the driver puts a sample of 10 to 14 bits. Throws
  /// `InputError` if the format cannot give frames.
  VideoLayout(const DriverFormat& given, int sample_shift);

  [[nodiscard]] FlowSetInfo needs() const;
  /// Describes the images of a buffer that the driver has filled, or that has been decoded.
  void describe(const FilledPlanes& filled, PayloadReport& report) const noexcept;

  DriverFormat driver;
  const FourccFormat* video;
  ImageSpec image;
  std::size_t pitch_bytes = 0;
  int cpu_shift = 0;  ///< The CPU must shift each sample right by this many bits.
};

/// Tells whether a format has samples of 10 to 14 bits in 16-bit words.
[[nodiscard]] bool has_spare_bits(PixelFormat format);

}  // namespace cugrab::detail
