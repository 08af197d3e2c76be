#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "../text.hpp"
#include "content.hpp"
#include "cugrab/error.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/image_probe.hpp"

namespace cugrab::detail {
namespace {

namespace fs = std::filesystem;

/// `path` itself, or the images directly inside it. Hidden files are passed over, such as the
/// "._name.png" that macOS leaves beside each picture.
std::vector<fs::path> find_images(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};

  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    std::error_code ignored;
    const bool hidden = entry.path().filename().string().front() == '.';
    if (!hidden && has_readable_extension(entry.path()) && !entry.is_directory(ignored)) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    throw InputError(fmt::format("cannot play the folder '{}': {}. Check the path.", path.string(),
                                 error ? error.message() : "it has no PNG, PGM or PPM file"));
  }
  std::sort(files.begin(), files.end(), [](const fs::path& a, const fs::path& b) {
    return natural_less(a.native(), b.native());
  });
  return files;
}

class SlideShow final : public Content {
 public:
  explicit SlideShow(const fs::path& path) {
    for (fs::path& file : find_images(path)) {
      const ImageHeader header = probe_image(file);
      slides_.push_back({std::move(file), header});
    }
    load(0);
  }

  void describe(Description& description) const override {
    std::size_t payload = 0;
    for (const Slide& slide : slides_) {
      const auto [size, format] = slide.header;
      payload = std::max(payload, row_bytes(size.width, format) * size.height);
    }
    // A file cannot say that it is a mosaic, so the user may.
    Description::Choices formats;
    for (const PixelFormat format : pixel_formats()) {
      if (bit_depth(format) == bit_depth(first().format) &&
          channels(format) == channels(first().format)) {
        formats.emplace_back(to_string(format), static_cast<std::uint32_t>(format));
      }
    }
    description.add_constant("Width", first().size.width);
    description.add_constant("Height", first().size.height);
    description.add_choice("PixelFormat", Register::file_format, formats,
                           Description::Settable::before_start);
    description.add_constant("PayloadSize", payload);
    description.add_real("AcquisitionFrameRate", Register::frame_rate, 0, 1e6, "Hz");
  }

  void power_on(const Registers& registers) override {
    registers.set_text(Register::model, "Files");
    registers.set_integer(Register::file_format, first().format);
    registers.set_real(Register::frame_rate, 0);
  }

  void start(const Registers& registers) override { announce(registers, 0); }

  void draw(const Registers& registers, std::uint64_t /*id*/, const ImageView& frame) override {
    const ImageView image = load(next_).host();
    for (int y = 0; y < frame.height(); ++y) {
      std::memcpy(frame.row(y), image.row(y), frame.row_bytes());
    }
    announce(registers, (next_ + 1) % slides_.size());
  }

  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept override {
    return slides_.size();
  }

 private:
  struct Slide {
    fs::path path;
    ImageHeader header;
  };

  [[nodiscard]] const ImageHeader& first() const { return slides_.front().header; }

  void announce(const Registers& registers, std::size_t index) {
    next_ = index;
    const auto [size, format] = slides_[index].header;
    registers.set_integer(Register::frame_width, size.width);
    registers.set_integer(Register::frame_height, size.height);
    registers.set_integer(Register::frame_format, format == first().format
                                                      ? registers.integer(Register::file_format)
                                                      : static_cast<std::uint32_t>(format));
  }

  /// Keeps the last image, so that a single file is decoded once however often it loops.
  const Image& load(std::size_t index) {
    if (loaded_ && loaded_index_ == index) return *loaded_;
    loaded_.reset();
    const Slide& slide = slides_[index];
    Image image = read_image(slide.path);
    if (image.size() != slide.header.size || image.format() != slide.header.format) {
      throw InputError(fmt::format(
          "'{}' has changed size or format since it was opened. Run again.", slide.path.string()));
    }
    loaded_index_ = index;
    return loaded_.emplace(std::move(image));
  }

  std::vector<Slide> slides_;
  std::size_t next_ = 0;
  std::optional<Image> loaded_;
  std::size_t loaded_index_ = 0;
};

}  // namespace

std::unique_ptr<Content> make_slide_show(const fs::path& path) {
  return std::make_unique<SlideShow>(path);
}

}  // namespace cugrab::detail
