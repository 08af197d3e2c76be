#include "cugrab/image_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <utility>

#include "codecs.hpp"
#include "cugrab/error.hpp"

namespace cugrab {
namespace {

namespace fs = std::filesystem;

struct FileType {
  std::string_view extension;
  void (*write)(detail::OutputFile&, const ImageView&);
  int min_channels;  ///< 0 admits formats without a name.
  int max_channels;
};

constexpr std::array<FileType, 5> file_types{{
    {".png", detail::write_png, 1, 3},
    {".pgm", detail::write_pgm, 1, 1},
    {".ppm", detail::write_ppm, 1, 3},
    {".npy", detail::write_npy, 1, 3},
    {".raw", detail::write_raw, 0, 3},
}};

std::string lower_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return extension;
}

const FileType& file_type_for(const fs::path& path, PixelFormat format) {
  const std::string extension = lower_extension(path);
  const FileType* named = nullptr;
  std::string choices;
  for (const FileType& type : file_types) {
    const bool fits =
        channels(format) >= type.min_channels && channels(format) <= type.max_channels;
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

std::unique_ptr<detail::Decoder> open_decoder(const fs::path& path) {
  detail::InputFile file(path);
  std::array<char, 4> start{};
  const std::string_view magic(start.data(), std::fread(start.data(), 1, start.size(), file.get()));
  if (std::fseek(file.get(), 0, SEEK_SET) != 0) file.fail_as_damaged("it cannot be reread");

  if (magic.empty()) file.fail_as_damaged("it is empty");
  if (magic == "\x89PNG") return detail::open_png(std::move(file));
  const std::string_view kind = magic.substr(0, 2);
  if (kind == "P2" || kind == "P3" || kind == "P5" || kind == "P6") {
    return detail::open_pnm(std::move(file));
  }
  throw InputError(fmt::format("{} is not a PNG, PGM or PPM image. Convert it to one of those.",
                               file.quoted_name()));
}

}  // namespace

detail::ImageHeader detail::probe_image(const fs::path& path) {
  return open_decoder(path)->header();
}

bool detail::has_readable_extension(const fs::path& path) {
  const std::string extension = lower_extension(path);
  return extension == ".png" || extension == ".pgm" || extension == ".ppm" || extension == ".pnm";
}

Image read_image(const fs::path& path, const Device& device, Memory memory) {
  const std::unique_ptr<detail::Decoder> decoder = open_decoder(path);
  const detail::ImageHeader header = decoder->header();
  Image image(device, header.size, header.format, memory);
  decoder->decode(image.host(Access::write));
  return image;
}

Image read_image(const fs::path& path) { return read_image(path, Device::open("cpu")); }

void write_image(const fs::path& path, const ImageView& image) {
  if (image.memory() == Memory::device) {
    throw InputError(fmt::format(
        "cannot write '{}': the CPU cannot read a view of 'device' memory. Pass host() instead.",
        path.string()));
  }
  const FileType& type = file_type_for(path, image.format());
  detail::OutputFile file(path);
  type.write(file, image);
  file.commit();
}

void require_writable(const fs::path& path, PixelFormat format) {
  file_type_for(path, format);
  detail::OutputFile::require_creatable(path);
}

}  // namespace cugrab
