#pragma once

#include <algorithm>
#include <cstring>

#include "cugrab/buffer.hpp"
#include "support/images.hpp"

namespace cugrab::test {

/// An image at any offset and pitch, in a buffer that ends with its last pixel, so that the
/// sanitizers see an overrun. The bytes around the rows hold a canary.
class Placed {
 public:
  Placed(const Device& device, Memory memory, Size size, PixelFormat format, std::size_t offset,
         std::size_t padding)
      : size_(size),
        format_(format),
        offset_(offset),
        row_(row_bytes(size.width, format)),
        pitch_(row_ + padding),
        buffer_(device, offset + pitch_ * (size.height - 1) + row_, memory) {
    std::memset(buffer_.host(), canary, buffer_.size_bytes());
  }

  [[nodiscard]] ImageView host() { return view(buffer_.host(), Memory::host); }

  [[nodiscard]] ImageView on(Stream& stream) {
    const Memory memory = buffer_.memory();
    return view(buffer_.on(stream), memory == Memory::staged ? Memory::device : memory);
  }

  [[nodiscard]] bool surroundings_are_intact() {
    const auto* bytes = static_cast<const std::uint8_t*>(buffer_.host());
    const auto intact = [](const std::uint8_t* from, std::size_t count) {
      return std::all_of(from, from + count, [](std::uint8_t byte) { return byte == canary; });
    };
    bool all = intact(bytes, offset_);
    for (int y = 0; y + 1 < size_.height; ++y) {
      all = all && intact(bytes + offset_ + y * pitch_ + row_, pitch_ - row_);
    }
    return all;
  }

 private:
  static constexpr std::uint8_t canary = 0xA5;

  [[nodiscard]] ImageView view(void* base, Memory memory) const {
    return {static_cast<std::uint8_t*>(base) + offset_, size_, format_, pitch_, memory};
  }

  Size size_;
  PixelFormat format_;
  std::size_t offset_;
  std::size_t row_;
  std::size_t pitch_;
  Buffer buffer_;
};

/// Runs `operation(in, out)` at every offset from an aligned address, with several paddings.
template <class Operation>
void expect_any_alignment(Stream& stream, Memory memory, const cv::Mat& pixels, PixelFormat format,
                          const cv::Mat& expected, PixelFormat out_format, Operation operation) {
  const Size size{pixels.cols, pixels.rows};
  for (std::size_t offset = 0; offset <= 16; ++offset) {
    Placed in(stream.device(), memory, size, format, offset, offset * 3 % 7);
    Placed out(stream.device(), memory, size, out_format, offset * 5 % 16, offset % 5);
    fill(in.host(), pixels);
    operation(in.on(stream), out.on(stream));
    EXPECT_TRUE(same_pixels(out.host(), expected)) << "at offset " << offset;
    EXPECT_TRUE(out.surroundings_are_intact()) << "at offset " << offset;
  }
}

}  // namespace cugrab::test
