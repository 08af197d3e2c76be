#include "tiff_directory.hpp"

#include <tiff.h>

#include <vector>

#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {
namespace {

std::string little_endian(std::uint64_t value, std::size_t length) {
  std::string bytes;
  for (; bytes.size() < length; value >>= 8U) bytes += static_cast<char>(value);
  return bytes;
}

struct TiffEntry {
  std::uint16_t tag;
  TIFFDataType type;
  std::uint64_t value;
  int repeats = 1;
};

std::vector<TiffEntry> entries_of(bool is_big, const ImageSpec& page, std::uint64_t pixels) {
  const auto number = [](int value) { return static_cast<std::uint64_t>(value); };
  const int samples = channels(page.format);
  const int bits = bits_per_pixel(page.format) / samples;
  const TIFFDataType offset_type = is_big ? TIFF_LONG8 : TIFF_LONG;
  std::vector<TiffEntry> entries{{TIFFTAG_IMAGEWIDTH, TIFF_LONG, number(page.size.width)},
                                 {TIFFTAG_IMAGELENGTH, TIFF_LONG, number(page.size.height)},
                                 {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, number(bits), samples},
                                 {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
                                 {TIFFTAG_PHOTOMETRIC, TIFF_SHORT,
                                  number(samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)},
                                 {TIFFTAG_STRIPOFFSETS, offset_type, pixels},
                                 {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, number(samples)},
                                 {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, number(page.size.height)},
                                 {TIFFTAG_STRIPBYTECOUNTS, offset_type, dense_bytes(page)}};
  if (bits == 16) {
    entries.push_back(
        {TIFFTAG_MAXSAMPLEVALUE, TIFF_SHORT, number(max_sample(page.format)), samples});
  }
  entries.push_back({TIFFTAG_SAMPLEFORMAT, TIFF_SHORT,
                     number(bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT), samples});
  return entries;
}

}  // namespace

std::string tiff_offset(bool is_big, std::uint64_t offset) {
  return little_endian(offset, is_big ? 8 : 4);
}

std::string tiff_header(bool is_big, std::uint64_t first_directory) {
  std::string bytes = "II" + little_endian(is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
  if (is_big) bytes += little_endian(sizeof first_directory, 4);
  bytes += tiff_offset(is_big, first_directory);
  bytes.resize(tiff_header_bytes);
  return bytes;
}

TiffDirectory::TiffDirectory(bool is_big, const ImageSpec& page, std::uint64_t start,
                             std::uint64_t pixels) {
  const std::vector<TiffEntry> entries = entries_of(is_big, page, pixels);
  const std::size_t word = is_big ? 8 : 4;
  bytes = little_endian(entries.size(), is_big ? 8 : 2);
  link = start + bytes.size() + entries.size() * (4 + 2 * word);
  // Values that are too long for their entry follow the directory.
  std::string long_values;
  for (const TiffEntry& entry : entries) {
    std::string values;
    for (int i = 0; i < entry.repeats; ++i) {
      values += little_endian(entry.value, entry.type == TIFF_SHORT ? 2 : word);
    }
    if (values.size() > word) {
      const std::uint64_t place = link + word + long_values.size();
      long_values += values;
      values = tiff_offset(is_big, place);
    }
    values.resize(word);
    bytes += little_endian(entry.tag, 2) + little_endian(entry.type, 2) +
             little_endian(entry.repeats, word) + values;
  }
  bytes += tiff_offset(is_big, 0) + long_values;
}

}  // namespace cugrab::detail
