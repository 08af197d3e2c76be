#include "checks.hpp"

#include <fmt/format.h>

#include "prepare.hpp"

namespace cugrab::detail {

void require_odd_size(const char* operation, const char* option, int size, int low, int high) {
  if (size < low || size > high) {
    throw InputError(
        fmt::format("{} takes a {} from {} to {}, not {}.", operation, option, low, high, size));
  }
  if (size % 2 != 0) return;
  throw InputError(fmt::format("{} takes an odd {}, not {}.", operation, option, size));
}

void require_comparable(const char* operation, const char* role, const ImageView& reference,
                        const ImageSpec& in) {
  const bool is_one_row = reference.size() == Size{in.size.width, 1};
  require_reference(operation, role, reference,
                    {is_one_row ? reference.size() : in.size, in.format});
  if (channels(reference.format()) != channels(in.format)) {
    throw InputError(fmt::format("{}'s {} is {}, but its input is {}.", operation, role,
                                 to_string(reference.format()), to_string(in.format)));
  }
  if (bit_depth(reference.format()) == 8) return;
  const int maximum = max_sample(in.format);
  const int count = reference.width() * channels(in.format);
  for (int y = 0; y < reference.height(); ++y) {
    for (int index = 0; index < count; ++index) {
      const int sample = load_sample<std::uint16_t>(reference.row(y), index);
      if (sample <= maximum) continue;
      throw InputError(
          fmt::format("{}'s {} has a sample of {}, and its input at most {}. Save it as .pgm or "
                      ".tif, which keep the values; .png scales them.",
                      operation, role, sample, maximum));
    }
  }
}

int reference_sample(const ImageView& reference, int index, int y) {
  const std::uint8_t* row = reference.row(reference.height() == 1 ? 0 : y);
  return bits_per_pixel(reference.format()) % 16 != 0 ? row[index]
                                                      : load_sample<std::uint16_t>(row, index);
}

}  // namespace cugrab::detail
