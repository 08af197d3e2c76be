#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "codecs.hpp"
#include "cugrab/internal/byte_rows.hpp"

namespace cugrab::detail {
namespace {

/// Version 1.0: magic, version, the length of a padded Python literal, and that literal.
void write_npy_header(OutputFile& file, std::string_view type, const std::vector<int>& shape) {
  constexpr std::size_t header_bytes = 128;
  constexpr std::array<unsigned char, 10> prefix{
      0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, header_bytes - 10, 0};
  std::string description = fmt::format(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, fmt::join(shape, ", "));
  description.resize(header_bytes - prefix.size(), ' ');
  description.back() = '\n';
  file.write(prefix.data(), prefix.size());
  file.write(description);
}

}  // namespace

void write_raw(OutputFile& file, const ImageView& image) {
  const ByteRows rows(image);
  for (std::size_t y = 0; y < rows.count; ++y) file.write(rows.row(y), rows.bytes);
}

void write_npy(OutputFile& file, const ImageView& image) {
  const int depth = bit_depth(image.format());
  const char* integer = depth == 8 ? "|u1" : "<u2";
  std::vector<int> shape{image.height(), image.width()};
  if (channels(image.format()) == 3) shape.push_back(3);
  write_npy_header(file, depth == 32 ? "<f4" : integer, shape);
  write_raw(file, image);
}

void write_npy_header(OutputFile& file, const TensorSpec& spec) {
  const std::array<int, 4> shape = spec.shape();
  write_npy_header(file, spec.type == TensorType::f32 ? "<f4" : "<f2",
                   {shape.begin(), shape.end()});
}

}  // namespace cugrab::detail
