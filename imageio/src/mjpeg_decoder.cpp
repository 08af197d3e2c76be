#include "cugrab/internal/mjpeg_decoder.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/wire.hpp"
#include "gpu_jpeg.hpp"

namespace cugrab::detail {
namespace {

enum JpegMarker : std::uint8_t {
  baseline_frame = 0xC0,
  progressive_frame = 0xC2,
  huffman_table = 0xC4,
  image_start = 0xD8,
  image_end = 0xD9,
  scan_start = 0xDA,
  marker_prefix = 0xFF,
};

/// Calls `visit(code, segment, bytes)` for each segment before the first scan, and returns the
/// scan's offset. The result is empty if the header is damaged.
template <class Visit>
std::optional<std::size_t> walk_header(const std::uint8_t* data, std::size_t bytes,
                                       const Visit& visit) {
  if (bytes < 2 || data[0] != marker_prefix || data[1] != image_start) return std::nullopt;
  for (std::size_t at = 2; at + 4 <= bytes;) {
    const std::uint8_t code = data[at + 1];
    if (data[at] != marker_prefix || code == marker_prefix || code == 0) {
      ++at;  // Cameras put padding between segments.
      continue;
    }
    if (code == scan_start) return at;
    const std::size_t length = std::size_t{2} + load<std::uint16_t>(data + at + 2);
    if (!fits(at, length, bytes)) break;
    visit(code, data + at, length);
    at += length;
  }
  return std::nullopt;
}

/// Returns the tables of the JPEG standard's annex K.3, which a frame without tables implies.
/// libjpeg-turbo writes those tables into every colour picture.
JpegBytes standard_huffman_tables() {
  std::array<std::uint8_t, 3> pixel{};
  JpegBytes picture;
  turbo_encode({pixel.data(), {1, 1}, PixelFormat::rgb8}, lowest_full_colour_quality, picture);
  JpegBytes tables;
  walk_header(picture.data(), picture.size(),
              [&](int code, const auto* segment, std::size_t bytes) {
                if (code == huffman_table) tables.insert(tables.end(), segment, segment + bytes);
              });
  // libjpeg-turbo's environment variables can make it choose other tables.
  constexpr std::size_t standard_bytes = 432;
  return tables.size() == standard_bytes ? tables : JpegBytes();
}

}  // namespace

struct MjpegDecoder::State {
  explicit State(const Device& device) : gpu(GpuJpeg::open(device)) {
    if (gpu) stream.emplace(device);
  }

  JpegBytes tables = standard_huffman_tables();
  JpegBytes picture;
  TurboDecoder cpu;
  std::optional<Stream> stream;
  std::unique_ptr<GpuJpeg> gpu;
};

MjpegDecoder::MjpegDecoder(const Device& device, std::size_t max_bytes)
    : state_(std::make_shared<State>(device)) {
  state_->picture.reserve(max_bytes + state_->tables.size() + 2);
}

bool MjpegDecoder::has_gpu() const noexcept { return state_->gpu != nullptr; }

MjpegDecoder::Result MjpegDecoder::decode(const std::uint8_t* data, std::size_t bytes,
                                          BufferState& out, Size size) {
  // The picture is put together without its padding, and with any tables that it lacks.
  JpegBytes& picture = state_->picture;
  picture = {marker_prefix, image_start};
  bool has_tables = false;
  int frames = 0;
  Size stated;
  const auto scan =
      walk_header(data, bytes, [&](int code, const auto* segment, std::size_t length) {
        picture.insert(picture.end(), segment, segment + length);
        has_tables = has_tables || code == huffman_table;
        if (code < baseline_frame || code > progressive_frame || length < 9) return;
        stated = {load<std::uint16_t>(segment + 7), load<std::uint16_t>(segment + 5)};
        ++frames;
      });
  if (!scan || frames != 1 || stated != size) return Result::damaged;
  if (!has_tables) picture.insert(picture.end(), state_->tables.begin(), state_->tables.end());
  const std::array<std::uint8_t, 2> end{marker_prefix, image_end};
  const std::uint8_t* last = std::search(data + *scan, data + bytes, end.begin(), end.end());
  picture.insert(picture.end(), data + *scan, last);
  picture.insert(picture.end(), end.begin(), end.end());

  // nvJPEG silently makes up what is missing, so only the CPU can judge a frame without an end.
  const bool has_end = last != data + bytes;
  const Layout layout{size, PixelFormat::rgb8, row_bytes(size.width, PixelFormat::rgb8)};
  if (state_->gpu && has_end && (has_tables || !state_->tables.empty())) {
    Stream& stream = *state_->stream;
    const ImageView pixels = out.on(stream, Access::write, layout);
    // A damaged picture can make nvJPEG throw too. If the GPU itself has failed, waiting throws.
    bool is_decoded = false;
    failure_of([&] { is_decoded = state_->gpu->decode(picture, pixels, stream); });
    // Batches read a camera's frames from the CPU's copy, so a staged buffer is downloaded now.
    out.host(Access::read);
    if (is_decoded) return Result::by_gpu;
    out.reclaim();
  }
  const bool is_whole = state_->cpu.decode(picture, {out.base(), size, layout.format});
  return is_whole ? Result::by_cpu : Result::damaged;
}

}  // namespace cugrab::detail
