#include "cugrab/image_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <utility>

#include "codecs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/array_file.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/jpeg.hpp"

namespace cugrab {
namespace {

namespace fs = std::filesystem;

/// The pixel formats that a file type can hold. Each value includes the values before it.
enum class Holds { gray, integers, numbers, anything };

struct FileType {
  std::string_view extension;
  void (*write)(detail::OutputFile&, const ImageView&);
  Holds holds;
};

constexpr std::array<FileType, 7> file_types{{
    {".png", detail::write_png, Holds::integers},
    {".pgm", detail::write_pgm, Holds::gray},
    {".ppm", detail::write_ppm, Holds::integers},
    {".tif", detail::write_tiff, Holds::numbers},
    {".jpg", detail::write_jpeg, Holds::integers},
    {".npy", detail::write_npy, Holds::numbers},
    {".raw", detail::write_raw, Holds::anything},
}};

Holds needed_for(PixelFormat format) {
  const detail::Family family = detail::traits(format).family;
  if (family == detail::Family::unknown || detail::plain_format(format) != format)
    return Holds::anything;
  if (family == detail::Family::real) return Holds::numbers;
  return family == detail::Family::rgb ? Holds::integers : Holds::gray;
}

const FileType& file_type_for(const fs::path& path, PixelFormat format) {
  const std::string extension = detail::usual_extension(path);
  const FileType* named = nullptr;
  std::string choices;
  for (const FileType& type : file_types) {
    const bool fits = type.holds >= needed_for(format);
    if (type.extension == extension && fits) return type;
    if (type.extension == extension) named = &type;
    if (fits) choices.append(choices.empty() ? "" : ", ").append(type.extension);
  }
  throw InputError(fmt::format(
      "cannot write '{}': {}. End the name with one of: {}.", path.string(),
      named != nullptr ? fmt::format("a {} file cannot hold {}", extension, to_string(format))
                       : "that is not a file type that cugrab writes",
      choices));
}

std::unique_ptr<detail::Decoder> open_decoder(const fs::path& path, std::uint64_t page = 0) {
  using namespace std::string_view_literals;
  detail::InputFile file(path);
  std::array<char, 4> start{};
  const std::string_view magic(start.data(), std::fread(start.data(), 1, start.size(), file.get()));
  if (std::fseek(file.get(), 0, SEEK_SET) != 0) file.fail_as_damaged("it cannot be reread");

  if (magic.empty()) file.fail_as_damaged("it is empty");
  if (magic == "\x89PNG") return detail::open_png(std::move(file));
  if (magic == "\x93NUM") return detail::open_npy(std::move(file), page);
  if (magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv) {
    return detail::open_tiff(std::move(file), path, page);
  }
  const std::string_view kind = magic.substr(0, 2);
  if (kind == "\xFF\xD8") return detail::open_jpeg(file);
  if (kind == "BM") return detail::open_bmp(std::move(file));
  if (kind == "P2" || kind == "P3" || kind == "P5" || kind == "P6") {
    return detail::open_pnm(std::move(file));
  }
  throw InputError(
      fmt::format("{} is not a PNG, PGM, PPM, TIFF, JPEG, BMP or .npy image. Convert it, or name a "
                  "raw dump *.raw.",
                  file.quoted_name()));
}

Image decode(detail::Decoder& decoder, const Device& device, Memory memory) {
  Image image(device, decoder.header(), memory);
  decoder.decode(image.host(Access::write));
  return image;
}

}  // namespace

std::string detail::usual_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (extension == ".jpeg") return ".jpg";
  return extension == ".tiff" ? ".tif" : extension;
}

void detail::require_host_view(const fs::path& path, const ImageView& image) {
  if (image.memory() != Memory::device) return;
  throw InputError(fmt::format(
      "cannot write '{}': the CPU cannot read a view of 'device' memory. Pass host() instead.",
      path.string()));
}

std::vector<detail::Page> detail::probe_pages(const fs::path& path) {
  return open_decoder(path)->pages();
}

Image detail::read_page(const fs::path& path, std::uint64_t place) {
  return decode(*open_decoder(path, place), Device::open("cpu"), Memory::host);
}

bool detail::has_readable_extension(const fs::path& path) {
  constexpr std::array<std::string_view, 8> readable{".bmp", ".npy", ".png", ".pgm",
                                                     ".ppm", ".pnm", ".tif", ".jpg"};
  return std::count(readable.begin(), readable.end(), usual_extension(path)) > 0;
}

bool detail::has_jpeg_extension(const fs::path& path) { return usual_extension(path) == ".jpg"; }

bool detail::has_raw_extension(const fs::path& path) {
  const std::string extension = usual_extension(path);
  return extension == ".raw" || extension == ".bin" || extension == ".yuv";
}

Image read_image(const fs::path& path, const Device& device, Memory memory) {
  return decode(*open_decoder(path), device, memory);
}

Image read_image(const fs::path& path) { return detail::read_page(path, 0); }

void write_image(const fs::path& path, const ImageView& image) {
  detail::require_host_view(path, image);
  const FileType& type = file_type_for(path, image.format());
  detail::OutputFile file(path);
  type.write(file, image);
  file.commit();
}

void write_image(const fs::path& path, const InputImage& image) {
  detail::BufferState* buffer = detail::Internals::buffer(image);
  write_image(path, buffer != nullptr ? buffer->host(Access::read, detail::Internals::layout(image))
                                      : image.peek());
}

void write_jpeg(const fs::path& path, const ImageView& image, int quality) {
  detail::require_host_view(path, image);
  detail::require_jpeg_quality(quality);
  if (!detail::has_jpeg_extension(path)) {
    throw InputError(
        fmt::format("cannot write a JPEG to '{}'. End the name with .jpg.", path.string()));
  }
  file_type_for(path, image.format());
  detail::OutputFile file(path);
  detail::write_jpeg_at(file, image, quality);
  file.commit();
}

void write_tensor(const fs::path& path, const Tensor& tensor) {
  require_writable(path, tensor.spec());
  detail::OutputFile file(path);
  if (detail::is_npy(path)) detail::write_npy_header(file, tensor.spec());
  file.write(tensor.host(), tensor.spec().size_bytes());
  file.commit();
}

void require_writable(const fs::path& path, PixelFormat format) {
  file_type_for(path, format);
  detail::OutputFile::require_creatable(path);
}

void require_writable(const fs::path& path, const TensorSpec& spec) {
  detail::require_array_file(path, fmt::format("a {} tensor", to_string(spec)));
}

bool detail::is_npy(const fs::path& path) { return usual_extension(path) == ".npy"; }

void detail::require_array_file(const fs::path& path, std::string_view subject) {
  if (!is_npy(path) && usual_extension(path) != ".raw") {
    throw InputError(fmt::format("cannot write {} to '{}'. End the name with .npy or .raw.",
                                 subject, path.string()));
  }
  OutputFile::require_creatable(path);
}

}  // namespace cugrab
