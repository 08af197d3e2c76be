#include <algorithm>
#include <cstring>

#include "content.hpp"
#include "playlist.hpp"

namespace cugrab::detail {
namespace {

class SlideShow final : public Content {
 public:
  explicit SlideShow(const std::filesystem::path& path) : playlist_(path) {
    for (std::size_t i = 1; i < playlist_.size(); ++i) {
      if (dense_bytes(playlist_.header(i)) > dense_bytes(playlist_.header(largest_))) largest_ = i;
    }
  }

  [[nodiscard]] std::string model() const override { return "Files"; }

  void describe(Description& description) const override {
    // A file cannot say that it is a mosaic, or that its words hold fewer bits, so the user may.
    const auto [size, own] = playlist_.header(0);
    std::vector<PixelFormat> formats{own};
    for (const PixelFormat format : pixel_formats()) {
      if (format != own && bits_per_pixel(format) == bits_per_pixel(own) &&
          channels(format) == channels(own)) {
        formats.push_back(format);
      }
    }
    description.begin_category("ImageFormatControl");
    description.add_constant({"Width", "Of the first image."}, size.width);
    description.add_constant({"Height", "Of the first image."}, size.height);
    description.add_choice(
        {"PixelFormat", "What the samples mean.", Description::Settable::before_start},
        Register::format, Description::of_formats(formats));
    describe_playback(description);
  }

  [[nodiscard]] bool is_live() const noexcept override { return false; }

  [[nodiscard]] std::uint64_t length(const Registers& /*registers*/) const noexcept override {
    return playlist_.size();
  }

  [[nodiscard]] ImageSpec header(const Registers& registers,
                                 std::optional<std::uint64_t> index) const override {
    ImageSpec header = playlist_.header(index.value_or(largest_));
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
