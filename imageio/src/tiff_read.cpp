#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "codecs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/text.hpp"
#include "tiff.hpp"

namespace cugrab::detail {
namespace {

/// Before version 4.5, libtiff numbers its pages with 16 bits.
constexpr std::size_t max_pages = sizeof(tdir_t) > 2 ? 1'000'000 : 65535;

/// ImageJ gives a stack of over 4 GB one directory, and stores the images one after another. This
/// bit in a page's place says that the rest is an image's number in such a stack.
constexpr std::uint64_t stack_bit = std::uint64_t{1} << 63U;

/// Returns sample `index` of a row whose samples have `bits` bits. libtiff has put 16-bit words
/// into the host's byte order.
unsigned sample_in(const std::uint8_t* row, std::size_t index, unsigned bits) {
  if (bits == 8) return row[index];
  if (bits == 16) return row[2 * index] | unsigned{row[2 * index + 1]} << 8U;
  unsigned sample = 0;
  for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit) {
    sample = sample << 1U | (row[bit / 8] >> (7 - bit % 8) & 1U);
  }
  return sample;
}

float real_in(const std::uint8_t* row, std::size_t index, unsigned bits) {
  float narrow = 0;
  double wide = 0;
  if (bits == 32) std::memcpy(&narrow, row + 4 * index, sizeof narrow);
  if (bits == 64) std::memcpy(&wide, row + 8 * index, sizeof wide);
  return bits == 32 ? narrow : static_cast<float>(wide);
}

class TiffFile final : public Decoder {
 public:
  TiffFile(InputFile file, const std::filesystem::path& path, std::uint64_t page)
      : file_(std::move(file)), file_bytes_(file_.remaining_bytes()) {
    if ((page & stack_bit) != 0) place_in_stack_ = std::exchange(page, 0) - stack_bit;
    tiff_error().clear();
    tiff_.reset(
        TIFFOpen(path.c_str(), "rm"));  // A mapped file that shrinks would crash the program.
    if (!tiff_ || (page != 0 && TIFFSetSubDirectory(tiff_.get(), page) == 0)) fail();
    read_header();
  }

  [[nodiscard]] ImageSpec header() const override { return header_; }

  std::vector<Page> pages() override {
    std::vector<Page> all{{header_, 0}};
    const std::uint64_t declared = declared_images();
    if (declared > 1 && TIFFLastDirectory(tiff_.get()) != 0) {
      require_whole_stack(declared);
      for (std::uint64_t i = 1; i < declared; ++i) all.push_back({header_, stack_bit | i});
      return all;
    }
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
    if (all.size() < declared) {
      file_.fail_as_damaged(fmt::format("it has {} of its {} images", all.size(), declared));
    }
    return all;
  }

  void decode(const ImageView& image) override {
    if (place_in_stack_ > 0) return decode_from_stack(image);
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

  [[nodiscard]] std::string description() const {
    const char* text = tag<const char*>(TIFFTAG_IMAGEDESCRIPTION);
    return text != nullptr ? text : "";
  }

  /// Returns the number of images that the description states, or 0.
  [[nodiscard]] std::uint64_t declared_images() const {
    const std::string text = description();
    if (text.find("\"truncated\": true") != std::string::npos) {
      // tifffile's own stacks of one directory end with the last image.
      return (file_bytes_ - std::min(file_bytes_, first_byte())) / image_bytes();
    }
    constexpr std::string_view key = "\nimages=";
    const std::size_t at = text.find(key);
    if (!starts_with(text, "ImageJ=") || at == std::string::npos) return 0;
    const std::string_view rest = std::string_view(text).substr(at + key.size());
    return std::max<std::int64_t>(parse_integer(trim(rest.substr(0, rest.find('\n')))).value_or(0),
                                  0);
  }

  [[nodiscard]] std::uint64_t first_byte() const { return TIFFGetStrileOffset(tiff_.get(), 0); }
  [[nodiscard]] std::uint64_t image_bytes() const {
    return std::max<std::uint64_t>(TIFFScanlineSize64(tiff_.get()), 1) * header_.size.height;
  }

  void require_whole_stack(std::uint64_t images) const {
    constexpr std::uint64_t max_images = 1U << 24U;
    if (!is_direct_ || tag(TIFFTAG_COMPRESSION) != COMPRESSION_NONE || images > max_images ||
        TIFFIsTiled(tiff_.get()) != 0 || (is_planar() && tag(TIFFTAG_SAMPLESPERPIXEL) > 1)) {
      throw InputError(fmt::format(
          "{} says that it has {} images, but describes only one. Save it again as a stack.",
          file_.quoted_name(), images));
    }
    const std::uint64_t present =
        (file_bytes_ - std::min(file_bytes_, first_byte())) / image_bytes();
    if (present < images) {
      file_.fail_as_damaged(fmt::format("it has {} of its {} images", present, images));
    }
  }

  void decode_from_stack(const ImageView& image) const {
    require_whole_stack(place_in_stack_ + 1);
    std::vector<std::uint8_t> bytes(image_bytes());
    const auto start = static_cast<off_t>(first_byte() + place_in_stack_ * bytes.size());
    if (fseeko(file_.get(), start, SEEK_SET) != 0 ||
        std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
      fail();
    }
    const std::size_t word = tag(TIFFTAG_BITSPERSAMPLE) / 8;
    if (TIFFIsByteSwapped(tiff_.get()) != 0 && word > 1) {
      for (std::size_t at = 0; at + word <= bytes.size(); at += word) {
        std::reverse(bytes.data() + at, bytes.data() + at + word);
      }
    }
    place(bytes.data(), bytes.size() / image.height(), 0, image);
  }

  /// ImageJ's look-up table only colours the screen, and the indices are the samples. In any other
  /// file, a palette of grays makes a Mono image too.
  bool find_gray_palette() {
    grays_.clear();
    std::array<const std::uint16_t*, 3> map{};
    const int bits = tag(TIFFTAG_BITSPERSAMPLE);
    if (tag(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE) return false;
    if (starts_with(description(), "ImageJ=")) return true;
    if (bits > 8 ||
        TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) == 0) {
      return false;
    }
    const std::uint16_t* end = map[0] + (1U << bits);
    if (!std::equal(map[0], end, map[1]) || !std::equal(map[0], end, map[2])) return false;
    // Some programs write a palette of 8-bit values.
    const int shift = *std::max_element(map[0], end) > UINT8_MAX ? 8 : 0;
    std::transform(map[0], end, std::back_inserter(grays_),
                   [&](int level) { return static_cast<std::uint8_t>(level >> shift); });
    return true;
  }

  void read_header() {
    const auto width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const auto height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    require_valid_size(file_.quoted_name(), width, height);
    const int bits = tag(TIFFTAG_BITSPERSAMPLE);
    const int kind = tag(TIFFTAG_SAMPLEFORMAT);
    const bool is_real = kind == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64);
    if (!is_real &&
        (bits < 1 || bits > 16 || (kind != SAMPLEFORMAT_UINT && kind != SAMPLEFORMAT_VOID))) {
      throw InputError(fmt::format(
          "{} has {}-bit samples that cugrab does not read. Save it with unsigned samples of up to "
          "16 bits, or with 32-bit floats.",
          file_.quoted_name(), bits));
    }
    const int meaning = tag(TIFFTAG_PHOTOMETRIC);
    const bool is_gray = find_gray_palette() || meaning == PHOTOMETRIC_MINISBLACK ||
                         meaning == PHOTOMETRIC_MINISWHITE;
    is_direct_ = is_gray || (meaning == PHOTOMETRIC_RGB && tag(TIFFTAG_SAMPLESPERPIXEL) >= 3);

    const Size size{static_cast<int>(width), static_cast<int>(height)};
    if (is_real && is_direct_) {
      header_ = {size, is_gray ? PixelFormat::mono32f : PixelFormat::rgb32f};
      return;
    }
    int depth = is_direct_ ? bits : 8;
    for (const int shallower : {10, 12, 14}) {
      if (depth == 16 && tag(TIFFTAG_MAXSAMPLEVALUE) == (1 << shallower) - 1) depth = shallower;
    }
    header_ = {size, format_holding(is_gray ? Family::mono : Family::rgb, depth)};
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
    const unsigned white = std::max((1U << std::min(bits, 16U)) - 1, 1U);
    const unsigned inversion = tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE ? white : 0;
    const int colours = channels(part.format());
    const int taken = is_planar() ? 1 : colours;
    const std::size_t stride = is_planar() ? 1 : tag(TIFFTAG_SAMPLESPERPIXEL);
    for (int y = 0; y < part.height(); ++y) {
      for (int i = 0; i < part.width() * taken; ++i) {
        const std::size_t index = i / taken * stride + i % taken;
        const int at = i / taken * colours + plane + i % taken;
        if (bits > 16) {
          part.row<float>(y)[at] = real_in(rows + y * pitch, index, bits);
          continue;
        }
        const unsigned sample = sample_in(rows + y * pitch, index, bits) ^ inversion;
        if (bits > 8) {
          part.row<std::uint16_t>(y)[at] = static_cast<std::uint16_t>(sample);
        } else {
          part.row(y)[at] =
              grays_.empty() ? static_cast<std::uint8_t>(sample * 255 / white) : grays_[sample];
        }
      }
    }
  }

  /// Decodes palettes, YCbCr and the other forms that libtiff converts to RGBA.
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
  std::uint64_t file_bytes_;
  std::uint64_t place_in_stack_ = 0;
  std::vector<std::uint8_t> grays_;  ///< It is empty unless the samples index a palette of grays.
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
