#include "cugrab/image_view.hpp"

#include <fmt/format.h>

#include "cugrab/error.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab {

std::string to_string(Size size) { return fmt::format("{}x{}", size.width, size.height); }

ImageView::ImageView(void* data, Size size, PixelFormat format, std::size_t pitch_bytes,
                     Memory memory)
    : data_(data),
      size_(size),
      format_(format),
      pitch_(pitch_bytes == 0 ? row_bytes() : pitch_bytes),
      memory_(memory) {
  detail::require_valid_size("the view", size.width, size.height);
  if (data == nullptr) throw InputError("a view cannot wrap a null pointer.");
  if (pitch_ < row_bytes()) {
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
