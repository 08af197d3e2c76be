#include "turbo_jpeg.hpp"

#include <fmt/format.h>
#include <turbojpeg.h>

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "codecs.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "samples.hpp"

namespace cugrab::detail {
namespace {

constexpr int file_quality = 95;
constexpr std::uint64_t max_file_bytes = std::uint64_t{1} << 30U;

using Turbo = std::unique_ptr<void, int (*)(tjhandle)>;

Turbo own(tjhandle handle) {
  if (handle == nullptr) throw std::bad_alloc();
  return {handle, tjDestroy};
}

int layout_of(const ImageView& view) { return channels(view.format()) == 3 ? TJPF_RGB : TJPF_GRAY; }

/// Returns the cause of a failure, or nothing. Two warnings pass because they harm no pixel:
/// padding between markers, which many cameras write, and metadata of an unknown kind.
std::optional<std::string_view> damage_of(int status, const Turbo& turbo) {
  if (status == 0) return std::nullopt;
  const std::string_view cause = tjGetErrorStr2(turbo.get());
  const auto says = [&](std::string_view word) {
    return cause.find(word) != std::string_view::npos;
  };
  if (tjGetErrorCode(turbo.get()) == TJERR_WARNING && (says("extraneous") || says("nknown"))) {
    return std::nullopt;
  }
  return says("Premature end") ? "it is cut short" : cause;
}

void check_reading(int status, const Turbo& turbo, std::string_view subject) {
  if (const std::optional<std::string_view> cause = damage_of(status, turbo)) {
    throw InputError(fmt::format("{} is damaged: {}. Copy or save it again.", subject, *cause));
  }
}

int decompress(const Turbo& turbo, const JpegBytes& bytes, const ImageView& out) {
  return tjDecompress2(turbo.get(), bytes.data(), bytes.size(), out.data(), out.width(),
                       static_cast<int>(out.pitch()), out.height(), layout_of(out), 0);
}

class JpegFile final : public Decoder {
 public:
  explicit JpegFile(const InputFile& file) : subject_(file.quoted_name()) {
    if (file.remaining_bytes() > max_file_bytes) {
      throw InputError(fmt::format("{} is larger than a JPEG file may be: 1 GiB.", subject_));
    }
    bytes_.resize(file.remaining_bytes());
    bytes_.resize(std::fread(bytes_.data(), 1, bytes_.size(), file.get()));
    header_ = turbo_header(bytes_.data(), bytes_.size(), subject_);
  }

  [[nodiscard]] ImageSpec header() const override { return header_; }
  void decode(const ImageView& image) override { turbo_decode(bytes_, image, subject_); }

 private:
  std::string subject_;
  JpegBytes bytes_;
  ImageSpec header_;
};

}  // namespace

ImageSpec turbo_header(const std::uint8_t* data, std::size_t size, std::string_view subject) {
  const Turbo turbo = own(tjInitDecompress());
  Size picture;
  int subsampling = 0;
  int space = 0;
  const int status = tjDecompressHeader3(turbo.get(), data, size, &picture.width, &picture.height,
                                         &subsampling, &space);
  // An unusual subsampling fails here, though the picture can be decoded.
  if (picture.width <= 0) check_reading(status, turbo, subject);
  require_valid_size(subject, picture.width, picture.height);
  if (space == TJCS_CMYK || space == TJCS_YCCK) {
    throw InputError(fmt::format("{} is a CMYK picture. Save it as RGB.", subject));
  }
  return {picture, space == TJCS_GRAY ? PixelFormat::mono8 : PixelFormat::rgb8};
}

void turbo_decode(const JpegBytes& bytes, const ImageView& out, std::string_view subject) {
  const Turbo turbo = own(tjInitDecompress());
  check_reading(decompress(turbo, bytes, out), turbo, subject);
}

TurboDecoder::TurboDecoder() : turbo_(own(tjInitDecompress())) {}

bool TurboDecoder::decode(const JpegBytes& bytes, const ImageView& out) noexcept {
  return !damage_of(decompress(turbo_, bytes, out), turbo_);
}

void turbo_encode(const ImageView& in, int quality, JpegBytes& bytes) {
  const Turbo turbo = own(tjInitCompress());
  const int colour = quality < lowest_full_colour_quality ? TJSAMP_420 : TJSAMP_444;
  unsigned char* made = nullptr;
  unsigned long size = 0;
  const int status = tjCompress2(turbo.get(), in.data(), in.width(), static_cast<int>(in.pitch()),
                                 in.height(), layout_of(in), &made, &size,
                                 layout_of(in) == TJPF_GRAY ? TJSAMP_GRAY : colour, quality, 0);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(made, tjFree);
  if (status != 0) {
    throw InputError(fmt::format("cannot make a JPEG of a {} image: {}.", to_string(in.spec()),
                                 tjGetErrorStr2(turbo.get())));
  }
  bytes.assign(made, made + size);
}

std::unique_ptr<Decoder> open_jpeg(const InputFile& file) {
  return std::make_unique<JpegFile>(file);
}

void require_jpeg_quality(int quality) {
  if (quality >= 1 && quality <= 100) return;
  throw InputError(fmt::format("JPEG's quality is from 1 to 100, not {}.", quality));
}

void write_jpeg(OutputFile& file, const ImageView& image) {
  write_jpeg_at(file, image, file_quality);
}

void write_jpeg_at(OutputFile& file, const ImageView& image, int quality) {
  JpegBytes bytes;
  if (sample_bytes(image.format()) == 1) {
    turbo_encode(image, quality, bytes);
  } else {
    const auto maximum = static_cast<unsigned>(max_sample(image.format()));
    const std::size_t samples = image.row_bytes() / 2;
    std::vector<std::uint8_t> narrow;
    narrow.reserve(samples * image.height());
    for (int y = 0; y < image.height(); ++y) {
      for (std::size_t i = 0; i < samples; ++i) {
        const unsigned sample = std::min(sample_at(image.row(y), i, true), maximum);
        narrow.push_back(static_cast<std::uint8_t>((sample * 255 + maximum / 2) / maximum));
      }
    }
    const PixelFormat format =
        channels(image.format()) == 3 ? PixelFormat::rgb8 : PixelFormat::mono8;
    turbo_encode({narrow.data(), image.size(), format}, quality, bytes);
  }
  file.write(bytes.data(), bytes.size());
}

}  // namespace cugrab::detail
