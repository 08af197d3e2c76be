#include "cugrab/image.hpp"

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab {

Image::Image(const Device& device, Size size, PixelFormat format, Memory memory)
    : size_(size),
      format_(format),
      pitch_(detail::aligned_pitch({size, format})),
      buffer_(device, detail::aligned_bytes({size, format}), memory) {}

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
