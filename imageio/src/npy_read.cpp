#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "codecs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/array_file.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "npy_layout.hpp"

namespace cugrab::detail {
namespace {

void read_whole(const InputFile& file, void* out, std::size_t bytes) {
  if (std::fread(out, 1, bytes, file.get()) != bytes) file.fail_as_damaged("it is cut short");
}

/// `kind` says what the file should hold, such as "an image".
NpyLayout read_npy_header(const InputFile& file, std::string_view kind) {
  std::array<std::uint8_t, 8> magic_and_version{};
  read_whole(file, magic_and_version.data(), magic_and_version.size());
  if (std::memcmp(magic_and_version.data(), "\x93NUMPY", 6) != 0) {
    throw InputError(
        fmt::format("{} is not a .npy file. Write it with numpy.save.", file.quoted_name()));
  }
  std::uint32_t length = 0;
  read_whole(file, &length, magic_and_version[6] == 1 ? 2 : 4);
  if (length > 10'000) file.fail_as_damaged("its header is too long");
  std::string text(length, '\0');
  read_whole(file, text.data(), length);
  try {
    return parse_npy_header(std::move(text));
  } catch (const InputError& cause) {
    throw InputError(
        fmt::format("cannot read {} as {}: {}.", file.quoted_name(), kind, cause.what()));
  }
}

/// Copies a sample in this machine's byte order, and narrows a double to a float. Returns the place
/// after the sample that it has written.
std::uint8_t* copy_npy_sample(const NpyLayout& layout, std::uint8_t* sample, std::uint8_t* out) {
  if (layout.is_big_endian) std::reverse(sample, sample + layout.sample_bytes);
  if (layout.sample_bytes != sizeof(double)) return std::copy_n(sample, layout.sample_bytes, out);
  double wide = 0;
  std::memcpy(&wide, sample, sizeof wide);
  const auto narrow = static_cast<float>(wide);
  std::memcpy(out, &narrow, sizeof narrow);
  return out + sizeof narrow;
}

class NpyDecoder final : public Decoder {
 public:
  NpyDecoder(InputFile file, std::uint64_t page)
      : file_(std::move(file)), page_(page), layout_(read_npy_header(file_, "an image")) {
    const auto width = static_cast<int>(layout_.columns.length);
    const auto height = static_cast<int>(layout_.rows.length);
    require_valid_size(file_.quoted_name(), width, height);
    if (file_.remaining_bytes() < layout_.bytes() || page >= layout_.images.length) {
      file_.fail_as_damaged("it is cut short");
    }
    if (layout_.images.length > 1 && layout_.images.stride == 1) {
      throw InputError(
          fmt::format("{} is a stack in Fortran's order. Save numpy.ascontiguousarray of it.",
                      file_.quoted_name()));
    }
    header_ = {{width, height}, format()};
  }

  [[nodiscard]] ImageSpec header() const override { return header_; }

  std::vector<Page> pages() override {
    std::vector<Page> all(layout_.images.length, {header_});
    for (std::size_t i = 0; i < all.size(); ++i) all[i].place = i;
    return all;
  }

  void decode(const ImageView& image) override {
    std::vector<std::uint8_t> bytes(layout_.bytes() / layout_.images.length);
    if (fseeko(file_.get(), static_cast<off_t>(page_ * bytes.size()), SEEK_CUR) != 0) {
      file_.fail_as_damaged("it is cut short");
    }
    read_whole(file_, bytes.data(), bytes.size());
    const int colours = channels(image.format());
    for (int y = 0; y < image.height(); ++y) {
      std::uint8_t* out = image.row(y);
      for (int x = 0; x < image.width(); ++x) {
        for (int c = 0; c < colours; ++c) {
          const std::uint64_t index =
              y * layout_.rows.stride + x * layout_.columns.stride + c * layout_.channels.stride;
          out = copy_npy_sample(layout_, &bytes[index * layout_.sample_bytes], out);
        }
      }
    }
  }

 private:
  [[nodiscard]] PixelFormat format() const {
    const bool is_gray = layout_.channels.length == 1;
    if (layout_.is_real) return is_gray ? PixelFormat::mono32f : PixelFormat::rgb32f;
    return format_holding(is_gray ? Family::mono : Family::rgb,
                          static_cast<int>(8 * layout_.sample_bytes));
  }

  InputFile file_;
  std::uint64_t page_;
  NpyLayout layout_;
  ImageSpec header_;
};

}  // namespace

std::unique_ptr<Decoder> open_npy(InputFile file, std::uint64_t page) {
  return std::make_unique<NpyDecoder>(std::move(file), page);
}

Image read_positions(const std::filesystem::path& path) {
  const InputFile file(path);
  const NpyLayout layout = read_npy_header(file, "a map of positions");
  // The shape (height, width, 2) is parsed as a stack of images that are two columns wide.
  if (!layout.is_real || layout.images.stride == 0 || layout.columns.length != 2 ||
      layout.channels.length != 1) {
    throw InputError(fmt::format(
        "{} does not hold (height, width, 2) floats. Save numpy.dstack([map_x, map_y]).",
        file.quoted_name()));
  }
  const Size size{static_cast<int>(2 * layout.rows.length), static_cast<int>(layout.images.length)};
  if (!is_valid_size(size.width, size.height)) {
    throw InputError(fmt::format("{} has more than {} positions in a row, or {} in all.",
                                 file.quoted_name(), max_image_side / 2, max_image_pixels / 2));
  }
  if (file.remaining_bytes() < layout.bytes()) file.fail_as_damaged("it is cut short");
  std::vector<std::uint8_t> bytes(layout.bytes());
  read_whole(file, bytes.data(), bytes.size());
  Image positions(Device::open("cpu"), size, PixelFormat::mono32f);
  const ImageView view = positions.host();
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* out = view.row(y);
    for (int x = 0; x < size.width; ++x) {
      const std::uint64_t index =
          y * layout.images.stride + x / 2 * layout.rows.stride + x % 2 * layout.columns.stride;
      out = copy_npy_sample(layout, &bytes[index * layout.sample_bytes], out);
    }
  }
  return positions;
}

}  // namespace cugrab::detail
