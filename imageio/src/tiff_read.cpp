#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "codecs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "tiff.hpp"

namespace cugrab::detail {
namespace {

constexpr std::size_t max_pages = 65535;

/// Sample `index` of a row with `bits` each. libtiff has put 16-bit words into the host's order.
unsigned sample_in(const std::uint8_t* row, std::size_t index, unsigned bits) {
  if (bits == 8) return row[index];
  if (bits == 16) return row[2 * index] | unsigned{row[2 * index + 1]} << 8U;
  unsigned sample = 0;
  for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit) {
    sample = sample << 1U | (row[bit / 8] >> (7 - bit % 8) & 1U);
  }
  return sample;
}

class TiffFile final : public Decoder {
 public:
  TiffFile(InputFile file, const std::filesystem::path& path, std::uint64_t page)
      : file_(std::move(file)) {
    tiff_error().clear();
    tiff_.reset(
        TIFFOpen(path.c_str(), "rm"));  // A mapped file that shrinks would crash the program.
    if (!tiff_ || (page != 0 && TIFFSetSubDirectory(tiff_.get(), page) == 0)) fail();
    read_header();
  }

  [[nodiscard]] ImageSpec header() const override { return header_; }

  std::vector<Page> pages() override {
    std::vector<Page> all{{header_, 0}};
    while (TIFFLastDirectory(tiff_.get()) == 0) {
      if (TIFFReadDirectory(tiff_.get()) == 0) fail();
      if (TIFFCurrentDirectory(tiff_.get()) >= max_pages - 1) {
        throw InputError(
            fmt::format("{} has {} pages or more. Split it.", file_.quoted_name(), max_pages));
      }
      if ((tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) continue;
      read_header();
      all.push_back({header_, TIFFCurrentDirOffset(tiff_.get())});
    }
    return all;
  }

  void decode(const ImageView& image) override {
    if (!is_direct_) return decode_through_rgba(image);
    const bool tiled = TIFFIsTiled(tiff_.get()) != 0;
    const auto side = [&](ttag_t name, int limit) {
      return static_cast<int>(std::clamp<std::uint32_t>(tag<std::uint32_t>(name), 1, limit));
    };
    const Size block =
        tiled ? Size{side(TIFFTAG_TILEWIDTH, 1 << 20), side(TIFFTAG_TILELENGTH, 1 << 20)}
              : Size{image.width(), side(TIFFTAG_ROWSPERSTRIP, image.height())};
    const tmsize_t block_bytes = tiled ? TIFFTileSize(tiff_.get()) : TIFFStripSize(tiff_.get());
    const tmsize_t pitch = tiled ? TIFFTileRowSize(tiff_.get()) : TIFFScanlineSize(tiff_.get());
    if (block_bytes <= 0 || pitch <= 0) fail();
    if (static_cast<std::size_t>(block_bytes) >
        4 * dense_bytes(header_) + (std::size_t{64} << 20U)) {
      file_.fail_as_damaged("its tiles or strips are far larger than its image");
    }

    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(block_bytes));
    for (int plane = 0; plane < (is_planar() ? channels(header_.format) : 1); ++plane) {
      for (int y = 0; y < image.height(); y += block.height) {
        for (int x = 0; x < image.width(); x += block.width) {
          const ImageView part = image.crop({x, y, std::min(block.width, image.width() - x),
                                             std::min(block.height, image.height() - y)});
          if (read_block(x, y, plane, bytes) < pitch * part.height()) fail();
          place(bytes.data(), static_cast<std::size_t>(pitch), plane, part);
        }
      }
    }
  }

 private:
  [[noreturn]] void fail() const {
    file_.fail_as_damaged(tiff_error().empty() ? "it is cut short" : tiff_error());
  }

  template <class Value = std::uint16_t>
  [[nodiscard]] Value tag(ttag_t name) const {
    Value value{};
    TIFFGetFieldDefaulted(tiff_.get(), name, &value);
    return value;
  }

  [[nodiscard]] bool is_planar() const {
    return tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  }

  void read_header() {
    const auto width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const auto height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    require_valid_size(file_.quoted_name(), width, height);
    const int bits = tag(TIFFTAG_BITSPERSAMPLE);
    const int kind = tag(TIFFTAG_SAMPLEFORMAT);
    if (bits < 1 || bits > 16 || (kind != SAMPLEFORMAT_UINT && kind != SAMPLEFORMAT_VOID)) {
      throw InputError(fmt::format(
          "{} has signed, float or {}-bit samples. Save it with unsigned ones of up to 16 bits.",
          file_.quoted_name(), std::max(bits, 32)));
    }
    const int meaning = tag(TIFFTAG_PHOTOMETRIC);
    const bool is_gray = meaning == PHOTOMETRIC_MINISBLACK || meaning == PHOTOMETRIC_MINISWHITE;
    is_direct_ = is_gray || (meaning == PHOTOMETRIC_RGB && tag(TIFFTAG_SAMPLESPERPIXEL) >= 3);

    int depth = is_direct_ ? bits : 8;
    for (const int shallower : {10, 12, 14}) {
      if (depth == 16 && tag(TIFFTAG_MAXSAMPLEVALUE) == (1 << shallower) - 1) depth = shallower;
    }
    header_ = {{static_cast<int>(width), static_cast<int>(height)},
               format_holding(is_gray ? Family::mono : Family::rgb, depth)};
  }

  tmsize_t read_block(int x, int y, int plane, std::vector<std::uint8_t>& bytes) const {
    TIFF* tiff = tiff_.get();
    const auto sample = static_cast<std::uint16_t>(plane);
    const auto room = static_cast<tmsize_t>(bytes.size());
    return TIFFIsTiled(tiff) != 0
               ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, sample), bytes.data(),
                                     room)
               : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, sample), bytes.data(), room);
  }

  void place(const std::uint8_t* rows, std::size_t pitch, int plane, const ImageView& part) const {
    const unsigned bits = tag(TIFFTAG_BITSPERSAMPLE);
    const unsigned white = std::max((1U << bits) - 1, 1U);
    const unsigned inversion = tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE ? white : 0;
    const int colours = channels(part.format());
    const int taken = is_planar() ? 1 : colours;
    const std::size_t stride = is_planar() ? 1 : tag(TIFFTAG_SAMPLESPERPIXEL);
    for (int y = 0; y < part.height(); ++y) {
      for (int i = 0; i < part.width() * taken; ++i) {
        const unsigned sample =
            sample_in(rows + y * pitch, i / taken * stride + i % taken, bits) ^ inversion;
        const int at = i / taken * colours + plane + i % taken;
        if (bits > 8) {
          part.row<std::uint16_t>(y)[at] = static_cast<std::uint16_t>(sample);
        } else {
          part.row(y)[at] = static_cast<std::uint8_t>(sample * 255 / white);
        }
      }
    }
  }

  /// Palettes, YCbCr and the like, which libtiff converts.
  void decode_through_rgba(const ImageView& image) const {
    std::vector<std::uint32_t> pixels(static_cast<std::size_t>(image.width()) * image.height());
    if (TIFFReadRGBAImageOriented(tiff_.get(), image.width(), image.height(), pixels.data(),
                                  ORIENTATION_TOPLEFT, 1) == 0) {
      fail();
    }
    const std::uint32_t* pixel = pixels.data();
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) std::memcpy(image.row(y) + 3 * x, pixel++, 3);
    }
  }

  InputFile file_;
  Tiff tiff_{nullptr, TIFFClose};
  ImageSpec header_;
  bool is_direct_ = true;
};

}  // namespace

std::unique_ptr<Decoder> open_tiff(InputFile file, const std::filesystem::path& path,
                                   std::uint64_t page) {
  return std::make_unique<TiffFile>(std::move(file), path, page);
}

}  // namespace cugrab::detail
