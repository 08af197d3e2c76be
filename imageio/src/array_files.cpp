#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "codecs.hpp"
#include "cugrab/internal/array_file.hpp"
#include "cugrab/internal/byte_rows.hpp"

namespace cugrab::detail {

/// A version 1.0 header has the magic string, the version, the length of a padded Python literal,
/// and that literal.
std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape,
                       std::size_t alignment) {
  constexpr std::size_t prefix_bytes = 10;
  std::string description =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  description.append(alignment - (prefix_bytes + description.size()) % alignment, ' ');
  description.back() = '\n';
  const std::array<std::uint8_t, prefix_bytes> prefix{
      0x93,
      'N',
      'U',
      'M',
      'P',
      'Y',
      1,
      0,
      static_cast<std::uint8_t>(description.size()),
      static_cast<std::uint8_t>(description.size() >> 8U)};
  return std::string(prefix.begin(), prefix.end()) + description;
}

const char* npy_type(PixelFormat format) {
  if (bit_depth(format) == 32) return "<f4";
  return bit_depth(format) == 8 ? "|u1" : "<u2";
}

const char* npy_type(TensorType type) { return type == TensorType::f32 ? "<f4" : "<f2"; }

std::vector<std::int64_t> npy_shape(const ImageSpec& image) {
  std::vector<std::int64_t> shape{image.size.height, image.size.width};
  if (channels(image.format) == 3) shape.push_back(3);
  return shape;
}

void write_npy_header(OutputFile& file, std::string_view type,
                      const std::vector<std::int64_t>& shape) {
  file.write(npy_header(type, shape));
}

void write_raw(OutputFile& file, const ImageView& image) {
  const ByteRows rows(image);
  for (std::size_t y = 0; y < rows.count; ++y) file.write(rows.row(y), rows.bytes);
}

void write_npy(OutputFile& file, const ImageView& image) {
  write_npy_header(file, npy_type(image.format()), npy_shape(image.spec()));
  write_raw(file, image);
}

void write_npy_header(OutputFile& file, const TensorSpec& spec) {
  const std::array<int, 4> shape = spec.shape();
  write_npy_header(file, npy_type(spec.type), {shape.begin(), shape.end()});
}

}  // namespace cugrab::detail
