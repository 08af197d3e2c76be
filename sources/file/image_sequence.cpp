#include <algorithm>
#include <utility>

#include "cugrab/internal/format_table.hpp"
#include "playlist.hpp"
#include "sample_alignment.hpp"
#include "stored_frames.hpp"

namespace cugrab::detail {
namespace {

bool is_smaller(const ImageSpec& a, const ImageSpec& b) { return dense_bytes(a) < dense_bytes(b); }

class ImageSequence final : public StoredFrames {
 public:
  explicit ImageSequence(const ImageFolder& folder)
      : playlist_(folder), folder_warnings_(folder.warnings) {
    for (std::size_t i = 1; i < playlist_.size(); ++i) {
      const ImageSpec& spec = playlist_.header(i);
      if (spec.format != playlist_.header(0).format) {
        largest_of_others_ = std::max(largest_of_others_, spec, is_smaller);
      } else if (is_smaller(playlist_.header(largest_), spec)) {
        largest_ = i;
      }
    }
  }

  [[nodiscard]] std::string model() const override { return "Files"; }
  [[nodiscard]] bool has_own_times() const noexcept override { return false; }

  void describe(Description& description) const override {
    // A file cannot say that it is a mosaic, or that its words hold fewer bits, so the user may.
    const auto [size, own] = playlist_.header(0);
    std::vector<PixelFormat> formats{own};
    for (const PixelFormat format : pixel_formats()) {
      const bool holds_samples = bit_depth(own) == 32
                                     ? plain_format(format) == format
                                     : bits_per_pixel(format) == bits_per_pixel(own);
      if (format != own && holds_samples && channels(format) == channels(own)) {
        formats.push_back(format);
      }
    }
    description.begin_category("ImageFormatControl");
    description.add_constant({"Width", "The width of the first image."}, size.width);
    description.add_constant({"Height", "The height of the first image."}, size.height);
    description.add_choice(
        {"PixelFormat", "What the samples mean.", Description::Settable::before_start},
        Register::format, Description::of_formats(formats));
    describe_playback(description);
  }

  [[nodiscard]] std::optional<std::uint64_t> length(
      const Registers& /*settings*/) const noexcept override {
    return playlist_.size();
  }

  [[nodiscard]] std::uint64_t payload_bytes(const Registers& settings) const noexcept override {
    return std::max(dense_bytes(as_declared(settings, largest_)), dense_bytes(largest_of_others_));
  }

  void prepare(const Registers& settings) override {
    alignment_ = {};
    warnings_ = folder_warnings_;
    if (bit_depth(settings.get<PixelFormat>(Register::format)) != 32) return;
    std::string warning = float_range_warning(playlist_.load(0), playlist_.path(0));
    if (!warning.empty()) warnings_.push_back(std::move(warning));
  }

  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }

  PayloadReport read(const Registers& settings, std::uint64_t index,
                     std::uint8_t* buffer) override {
    const ImageSpec image = as_declared(settings, index);
    alignment_.copy(playlist_.load(index), playlist_.significant_bits(index),
                    playlist_.path(index).native(), {buffer, image.size, image.format});
    return report_of(image);
  }

 private:
  /// PixelFormat applies to the images that have the first image's format.
  [[nodiscard]] ImageSpec as_declared(const Registers& settings, std::uint64_t index) const {
    const ImageSpec& own = playlist_.header(index);
    if (own.format != playlist_.header(0).format) return own;
    return {own.size, settings.get<PixelFormat>(Register::format)};
  }

  Playlist playlist_;
  SampleAlignment alignment_;
  std::vector<std::string> folder_warnings_;
  std::vector<std::string> warnings_;
  /// It is the largest of the images that have the first image's format.
  std::size_t largest_ = 0;
  ImageSpec largest_of_others_{{1, 1}, PixelFormat::mono8};
};

}  // namespace

std::unique_ptr<StoredFrames> open_image_sequence(const ImageFolder& folder) {
  return std::make_unique<ImageSequence>(folder);
}

}  // namespace cugrab::detail
