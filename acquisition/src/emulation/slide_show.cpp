#include <algorithm>
#include <cstring>

#include "content.hpp"
#include "playlist.hpp"

namespace cugrab::detail {
namespace {

std::size_t bytes_of(const ImageHeader& header) {
  return row_bytes(header.size.width, header.format) * header.size.height;
}

class SlideShow final : public Content {
 public:
  explicit SlideShow(const std::filesystem::path& path) : playlist_(path) {
    for (std::size_t i = 1; i < playlist_.size(); ++i) {
      if (bytes_of(playlist_.header(i)) > bytes_of(playlist_.header(largest_))) largest_ = i;
    }
  }

  [[nodiscard]] std::string model() const override { return "Files"; }

  void describe(Description& description) const override {
    // A file cannot say that it is a mosaic, so the user may.
    const auto [size, own] = playlist_.header(0);
    Description::Choices formats{{to_string(own), static_cast<std::uint32_t>(own)}};
    for (const PixelFormat format : pixel_formats()) {
      if (format != own && bit_depth(format) == bit_depth(own) &&
          channels(format) == channels(own)) {
        formats.emplace_back(to_string(format), static_cast<std::uint32_t>(format));
      }
    }
    description.begin_category("ImageFormatControl");
    description.add_constant({"Width", "Of the first image."}, size.width);
    description.add_constant({"Height", "Of the first image."}, size.height);
    description.add_choice(
        {"PixelFormat", "What the samples mean.", Description::Settable::before_start},
        Register::format, formats);
    description.begin_category("Playback");
    description.add_real({"AcquisitionFrameRate", "At 0, as fast as the frames are taken."},
                         Register::frame_rate, {0, 0, 1e6, "Hz"});
  }

  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept override {
    return playlist_.size();
  }

  [[nodiscard]] ImageHeader header(const Registers& registers,
                                   std::optional<std::uint64_t> index) const override {
    ImageHeader header = playlist_.header(index.value_or(largest_));
    if (header.format == playlist_.header(0).format) {
      header.format = registers.get<PixelFormat>(Register::format);
    }
    return header;
  }

  void draw(const Registers& /*registers*/, FrameNumber number, const ImageView& frame) override {
    const ImageView image = playlist_.load(number.index);
    for (int y = 0; y < frame.height(); ++y) {
      std::memcpy(frame.row(y), image.row(y), frame.row_bytes());
    }
  }

 private:
  Playlist playlist_;
  std::size_t largest_ = 0;
};

}  // namespace

std::unique_ptr<Content> make_slide_show(const std::filesystem::path& path) {
  return std::make_unique<SlideShow>(path);
}

}  // namespace cugrab::detail
