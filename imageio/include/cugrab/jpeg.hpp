#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "cugrab/operand.hpp"

// JPEG as stream operations: through nvJPEG on a GPU where it is installed, and otherwise through
// libjpeg-turbo. Each object holds one picture at a time, so give each thread or stream its own.
namespace cugrab {

namespace detail {
class JpegDecoding;
class JpegEncoding;
}  // namespace detail

/// Mono8 or RGB8, from the header alone. Throws `InputError` if that is damaged.
[[nodiscard]] ImageSpec jpeg_spec(const void* data, std::size_t size_bytes);

class JpegDecoder {
 public:
  explicit JpegDecoder(const Device& device);

  /// "nvJPEG" or "libjpeg-turbo".
  [[nodiscard]] std::string_view engine() const noexcept;

  /// `out` has the picture's size, and is Mono8 or RGB8 as you like. What the CPU has to do is done
  /// in the call, after a wait for this decoder's previous picture; `data` is not needed
  /// afterwards. Throws `InputError` for a damaged picture or an output that does not match.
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

  /// Takes Mono8 or RGB8, after a wait for this encoder's previous picture.
  void operator()(const InputImage& in, OptionalStream stream = {});

  /// The last picture's file, after a wait for it. Good until the next call.
  [[nodiscard]] const std::vector<std::uint8_t>& bytes();

 private:
  std::shared_ptr<detail::JpegEncoding> state_;
};

}  // namespace cugrab
