#include <fmt/format.h>

#include <array>
#include <string>

#include "codecs.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {

void write_raw(OutputFile& file, const ImageView& image) {
  for (int y = 0; y < image.height(); ++y) file.write(image.row(y), image.row_bytes());
}

void write_npy(OutputFile& file, const ImageView& image) {
  // Version 1.0: magic, version, the length of a padded Python literal, that literal, the array.
  constexpr std::size_t header_bytes = 128;
  constexpr std::array<unsigned char, 10> prefix{
      0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, header_bytes - 10, 0};
  std::string description =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                  sample_bytes(image.format()) == 1 ? "|u1" : "<u2", image.height(), image.width(),
                  channels(image.format()) == 3 ? ", 3" : "");
  description.resize(header_bytes - prefix.size(), ' ');
  description.back() = '\n';

  file.write(prefix.data(), prefix.size());
  file.write(description);
  write_raw(file, image);
}

}  // namespace cugrab::detail
