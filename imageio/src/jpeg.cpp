#include "cugrab/jpeg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/event.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/transfer.hpp"
#include "gpu_jpeg.hpp"

namespace cugrab {
namespace detail {
namespace {

constexpr std::string_view picture_subject = "the JPEG picture";

/// Returns whether the picture has its end marker. nvJPEG silently makes up what is missing from a
/// picture that is cut short.
bool has_its_end(const JpegBytes& bytes) {
  constexpr std::uint8_t start_of_scan = 0xDA;
  constexpr std::uint8_t end_of_image = 0xD9;
  const auto marker = std::adjacent_find(bytes.rbegin(), bytes.rend(), [](int code, int before) {
    return before == 0xFF && (code == start_of_scan || code == end_of_image);
  });
  return marker != bytes.rend() && *marker == end_of_image;
}

/// The state that decoding and encoding share. The last picture may be in flight until `done_` has
/// passed.
class Coding : Immovable {
 public:
  explicit Coding(const Device& device)
      : own_(device), done_(device), gpu_(GpuJpeg::open(device)) {}

  ~Coding() {
    try {
      done_.synchronize();
    } catch (const Error&) {
      // A failed stream runs nothing more, so the memory can go.
    }
  }

  [[nodiscard]] std::string_view engine() const noexcept {
    return gpu_ ? "nvJPEG" : "libjpeg-turbo";
  }

 protected:
  template <class Work>
  void run(const Operand& image, OptionalStream given, const Work& work) {
    const PixelFormat format = image.peek().format();
    if (format != PixelFormat::mono8 && format != PixelFormat::rgb8) {
      throw InputError(
          fmt::format("JPEG holds Mono8 or RGB8, not {}. Convert the image.", to_string(format)));
    }
    Stream& stream = given ? *given : own_;
    if (stream.device() != own_.device()) {
      throw InputError(
          fmt::format("the JPEG codec belongs to {}, but the stream to {}. Use one device.",
                      own_.device().info().id, stream.device().info().id));
    }
    image.require_usable_on(stream);
    done_.synchronize();
    work(stream);
    done_.record(stream);
    if (!given) done_.synchronize();
  }

  /// Returns page-locked pixels for the CPU's codec.
  ImageView staging(const ImageSpec& spec) {
    if (!staging_ || staging_->spec() != spec)
      staging_.emplace(own_.device(), spec, Memory::mapped);
    return staging_->host();
  }

  JpegBytes bytes_;
  std::optional<Image> staging_;
  Stream own_;
  Event done_;
  std::unique_ptr<GpuJpeg> gpu_;
};

}  // namespace

class JpegDecoding : public Coding {
 public:
  using Coding::Coding;

  void decode(const std::uint8_t* data, std::size_t size, const OutputImage& out,
              OptionalStream given) {
    const ImageSpec picture = jpeg_spec(data, size);
    if (picture.size != out.peek().size()) {
      throw InputError(fmt::format("a {} JPEG picture cannot be decoded into a {} image.",
                                   to_string(picture), to_string(out.peek().spec())));
    }
    run(out, given, [&](Stream& stream) {
      bytes_.assign(data, data + size);
      if (gpu_ && has_its_end(bytes_) && gpu_->decode(bytes_, out.on(stream), stream)) return;
      const ImageView pixels = staging(out.peek().spec());
      turbo_decode(bytes_, pixels, picture_subject);
      upload(pixels, out, stream);
    });
  }
};

class JpegEncoding : public Coding {
 public:
  JpegEncoding(const Device& device, int quality) : Coding(device), quality_(quality) {
    require_jpeg_quality(quality);
  }

  void encode(const InputImage& in, OptionalStream given) {
    run(in, given, [&](Stream& stream) {
      gpu_ ? gpu_->encode(in.on(stream), quality_, stream)
           : download(in, staging(in.peek().spec()), stream);
      pending_ = true;
    });
  }

  const JpegBytes& bytes() {
    if (!std::exchange(pending_, false)) return bytes_;
    done_.synchronize();
    gpu_ ? gpu_->fetch(bytes_, own_) : turbo_encode(staging_->host(), quality_, bytes_);
    return bytes_;
  }

 private:
  int quality_;
  bool pending_ = false;
};

}  // namespace detail

ImageSpec jpeg_spec(const void* data, std::size_t size_bytes) {
  return detail::turbo_header(static_cast<const std::uint8_t*>(data), size_bytes,
                              detail::picture_subject);
}

JpegDecoder::JpegDecoder(const Device& device)
    : state_(std::make_shared<detail::JpegDecoding>(device)) {}

std::string_view JpegDecoder::engine() const noexcept { return state_->engine(); }

void JpegDecoder::operator()(const void* data, std::size_t size_bytes, const OutputImage& out,
                             OptionalStream stream) {
  state_->decode(static_cast<const std::uint8_t*>(data), size_bytes, out, stream);
}

JpegEncoder::JpegEncoder(const Device& device, int quality)
    : state_(std::make_shared<detail::JpegEncoding>(device, quality)) {}

std::string_view JpegEncoder::engine() const noexcept { return state_->engine(); }

void JpegEncoder::operator()(const InputImage& in, OptionalStream stream) {
  state_->encode(in, stream);
}

const std::vector<std::uint8_t>& JpegEncoder::bytes() { return state_->bytes(); }

}  // namespace cugrab
