#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/jpeg.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab::detail {

/// Says how much room a viewer has, and which part of the picture it wants to see there.
struct Viewport {
  Size room;
  std::optional<Rect> part;
  std::optional<Rect> sampled{};  ///< The viewer wants the true sample values of this region.
  bool wants_clipping = false;
};

/// A viewer gets at most this many boxes, and this many blobs.
inline constexpr std::size_t most_shown = 64;

struct Rendering {
  std::uint64_t number = 0;  ///< The preview numbers the pictures that it copies, from 1.
  ImageSpec whole;
  Rect part;
  ImageStats stats;
  Size size{};  ///< The part is scaled to this size.
  /// Their masks are in the scaled part's pixels, and all else is in the whole picture's pixels.
  std::vector<DetectedObject> objects{};
  bool is_lossless = false;  ///< A lossless rendering is a PNG, and any other is a JPEG.
  std::string bytes{};
  std::optional<BlobList> blobs{};
  bool is_raw = false;  ///< The picture is the camera's frame, and not a result of the pipeline.
  Rect sampled{};
  std::vector<double> samples{};
  std::string clipping_png{};  ///< This is a mask of the clipped pixels, of the scaled part's size.
};

/// Moves and shrinks a region until it lies inside the picture. No region means the whole picture.
[[nodiscard]] Rect part_within(const std::optional<Rect>& wanted, Size whole);

/// Converts, crops, scales and encodes pictures of one size and format for display.
class PreviewRenderer {
 public:
  /// `format` is the picture's real format, which may differ from the format that it names.
  PreviewRenderer(const Image& example, PixelFormat format);

  [[nodiscard]] const ImageSpec& input() const noexcept { return pipeline_.input(); }
  [[nodiscard]] PixelFormat format() const noexcept { return format_; }
  /// The conversion is reused for as long as `number` stays the same. Boxes and blobs are left out.
  [[nodiscard]] Rendering render(const Image& source, std::uint64_t number,
                                 const Viewport& viewport);
  /// Returns the picture's unpacked samples on the CPU. The view is valid until the next call.
  [[nodiscard]] ImageView samples(const Image& source, std::uint64_t number);

 private:
  PixelFormat format_;
  Stream stream_;
  Pipeline pipeline_;
  Results results_;
  JpegEncoder encoder_;
  std::optional<Image> scaled_;
  std::uint64_t converted_number_ = 0;
  std::optional<Pipeline> unpacker_;  ///< It is planned when a viewer first asks for samples.
  std::optional<Results> unpacked_;
  std::uint64_t unpacked_number_ = 0;
};

/// Converts a picture to a format that PNG can hold, at its full size and bit depth.
[[nodiscard]] Image full_depth_picture(const Image& source, PixelFormat format);

}  // namespace cugrab::detail
