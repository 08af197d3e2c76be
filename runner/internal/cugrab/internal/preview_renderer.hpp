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
};

/// Converts, crops, scales and encodes pictures of one size and format for display.
class PreviewRenderer {
 public:
  /// `format` is the picture's real format, which may differ from the format that it names.
  PreviewRenderer(const Image& example, PixelFormat format);

  [[nodiscard]] const ImageSpec& input() const noexcept { return pipeline_.input(); }
  /// The conversion is reused for as long as `number` stays the same. Boxes and blobs are left out.
  [[nodiscard]] Rendering render(const Image& source, std::uint64_t number,
                                 const Viewport& viewport);

 private:
  PixelFormat format_;
  Stream stream_;
  Pipeline pipeline_;
  Results results_;
  JpegEncoder encoder_;
  std::optional<Image> scaled_;
  std::uint64_t converted_number_ = 0;
};

/// Converts a picture to a format that PNG can hold, at its full size and bit depth.
[[nodiscard]] Image full_depth_picture(const Image& source, PixelFormat format);

}  // namespace cugrab::detail
