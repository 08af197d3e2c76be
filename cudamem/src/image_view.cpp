#include "cugrab/image_view.hpp"

#include <fmt/format.h>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab {

std::string to_string(Size size) { return fmt::format("{}x{}", size.width, size.height); }

std::string to_string(const ImageSpec& spec) {
  return fmt::format("{} {}", to_string(spec.size), to_string(spec.format));
}

ImageSpec detail::cropped_spec(const ImageSpec& whole, const Rect& part) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("cannot crop {} at ({}, {}) from a {} image: {}.",
                                 to_string(Size{part.width, part.height}), part.x, part.y,
                                 to_string(whole), reason));
  };
  if (part.x < 0 || part.y < 0 || part.width < 1 || part.height < 1 ||
      part.width > whole.size.width - part.x || part.height > whole.size.height - part.y) {
    refuse("that does not lie inside it");
  }
  if (part.x * bits_per_pixel(whole.format) % 8 != 0) refuse("x is inside a byte. Unpack it first");
  if (part.width % mipi_group(whole.format) != 0) {
    refuse("its right edge is inside a group of packed pixels. Unpack it first");
  }
  if (traits(whole.format).family == Family::yuv && part.x % 2 != 0) {
    refuse("x is inside a pair of pixels. Convert it with rgb first");
  }
  return {{part.width, part.height}, shifted_phase(whole.format, part.x, part.y)};
}

ImageView ImageView::crop(const Rect& part) const {
  const ImageSpec cropped = detail::cropped_spec(spec(), part);
  if (rows_share_bytes()) {
    throw InputError(fmt::format("the rows of a {} image start inside bytes. Unpack it, then crop.",
                                 to_string(spec())));
  }
  ImageView view = *this;
  view.data_ = row(part.y) + cugrab::row_bytes(part.x, format_);
  view.size_ = cropped.size;
  view.format_ = cropped.format;
  return view;
}

ImageView ImageView::as(PixelFormat format) const {
  detail::require_same_bits(format_, format);
  detail::require_whole_groups({size_, format});
  ImageView view = *this;
  view.format_ = format;
  return view;
}

void detail::require_same_bits(PixelFormat format, PixelFormat label) {
  if (bits_per_pixel(label) == bits_per_pixel(format)) return;
  throw InputError(fmt::format("{} has {} bits a pixel, so it cannot be read as {}, which has {}.",
                               to_string(format), bits_per_pixel(format), to_string(label),
                               bits_per_pixel(label)));
}

ImageView::ImageView(void* data, Size size, PixelFormat format, std::size_t pitch_bytes,
                     Memory memory)
    : data_(data),
      size_(size),
      format_(format),
      pitch_(pitch_bytes == 0 ? detail::dense_pitch({size, format}) : pitch_bytes),
      memory_(memory) {
  detail::require_valid_size("the view", size.width, size.height);
  detail::require_whole_groups({size, format});
  if (data == nullptr) throw InputError("a view cannot wrap a null pointer.");
  if (pitch_bytes != 0 && pitch_ < row_bytes()) {
    throw InputError(fmt::format("a row of {} {} pixels takes {} bytes, but the pitch is {}.",
                                 size.width, to_string(format), row_bytes(), pitch_));
  }
  if (memory == Memory::automatic || memory == Memory::staged) {
    throw InputError(
        fmt::format("a view cannot be of '{}' memory. Name the kind that its pointer points into.",
                    to_string(memory)));
  }
}

}  // namespace cugrab
