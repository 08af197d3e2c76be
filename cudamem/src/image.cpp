#include "cugrab/image.hpp"

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab {
namespace {

std::size_t aligned_pitch(Size size, PixelFormat format) {
  constexpr std::size_t alignment = 16;
  detail::require_valid_size("the image", size.width, size.height);
  return (row_bytes(size.width, format) + alignment - 1) / alignment * alignment;
}

}  // namespace

Image::Image(const Device& device, Size size, PixelFormat format, Memory memory)
    : size_(size),
      format_(format),
      pitch_(aligned_pitch(size, format)),
      buffer_(device, pitch_ * static_cast<std::size_t>(size.height), memory) {}

ImageView Image::on(Stream& stream, Access access) & {
  return buffer_.state().on(stream, access, {size_, format_, pitch_});
}

ImageView Image::on(Stream& stream) const& {
  return buffer_.state().on(stream, Access::read, {size_, format_, pitch_});
}

ImageView Image::host(Access access) & {
  return buffer_.state().host(access, {size_, format_, pitch_});
}

ImageView Image::host() const& {
  return buffer_.state().host(Access::read, {size_, format_, pitch_});
}

}  // namespace cugrab
