#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "cugrab/operand.hpp"

// These classes decode and encode JPEG in a stream's order. They use nvJPEG on a GPU where it is
// installed, and otherwise libjpeg-turbo. Each object holds one picture at a time, so give each
// thread or stream its own object.
namespace cugrab {

namespace detail {
class JpegDecoding;
class JpegEncoding;
}  // namespace detail

/// Reads a picture's size and format, Mono8 or RGB8, from its header. Throws `InputError` if the
/// header is damaged.
[[nodiscard]] ImageSpec jpeg_spec(const void* data, std::size_t size_bytes);

class JpegDecoder {
 public:
  explicit JpegDecoder(const Device& device);

  /// Returns "nvJPEG" or "libjpeg-turbo".
  [[nodiscard]] std::string_view engine() const noexcept;

  /// Decodes a picture into `out`, which must have the picture's size and may be Mono8 or RGB8. The
  /// call waits for this decoder's previous picture and then does the CPU's share of the work, so
  /// `data` is not needed afterwards. Throws `InputError` for a damaged picture or an output that
  /// does not match.
  void operator()(const void* data, std::size_t size_bytes, const OutputImage& out,
                  OptionalStream stream = {});

 private:
  std::shared_ptr<detail::JpegDecoding> state_;
};

class JpegEncoder {
 public:
  /// `quality` is from 1 to 100. Below 90, colour is subsampled 2x2.
  explicit JpegEncoder(const Device& device, int quality = 90);

  [[nodiscard]] std::string_view engine() const noexcept;

  /// Waits for this encoder's previous picture, and then encodes a Mono8 or RGB8 image.
  void operator()(const InputImage& in, OptionalStream stream = {});

  /// Waits for the last picture, and returns its JPEG file. The bytes are valid until the next
  /// call.
  [[nodiscard]] const std::vector<std::uint8_t>& bytes();

 private:
  std::shared_ptr<detail::JpegEncoding> state_;
};

/// Writes a .jpg file as `write_image` does, but with a quality from 1 to 100 in place of 95.
void write_jpeg(const std::filesystem::path& path, const ImageView& image, int quality);

}  // namespace cugrab
