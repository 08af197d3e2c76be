#include "scenes.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "cugrab/cugrab.hpp"

namespace cugrab::app::benchmarks {
namespace {

Bytes dense_copy(const ImageView& image) {
  Bytes bytes;
  for (int y = 0; y < image.height(); ++y) {
    bytes.insert(bytes.end(), image.row(y), image.row(y) + image.width());
  }
  return bytes;
}

Bytes black_mask(Size size) { return Bytes(dense_bytes({size, PixelFormat::mono8})); }

}  // namespace

Bytes noise_image(const ImageSpec& spec) {
  const bool has_words = bits_per_pixel(spec.format) == 16 * channels(spec.format);
  const std::uint64_t word = has_words ? (1U << bit_depth(spec.format)) - 1 : 0xFFFF;
  std::mt19937_64 random(static_cast<unsigned>(spec.size.width));
  Bytes bytes(dense_bytes(spec));
  for (std::size_t at = 0; at < bytes.size(); at += sizeof word) {
    const std::uint64_t samples = random() & word * 0x0001'0001'0001'0001;
    std::memcpy(&bytes[at], &samples, std::min(sizeof samples, bytes.size() - at));
  }
  return bytes;
}

Bytes conveyor_image(Size size) {
  Camera camera = Camera::open("sim");
  camera.set("Width", size.width);
  camera.set("Height", size.height);
  camera.set("PixelFormat", "Mono8");
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 4);
  Acquisition acquisition(camera, pool);
  const Frame frame = acquisition.next();
  return dense_copy(frame.host());
}

Bytes conveyor_mask(Size size) {
  Bytes mask = conveyor_image(size);
  for (std::uint8_t& pixel : mask) pixel = pixel > 100 ? 255 : 0;
  return mask;
}

Bytes checkerboard_mask(Size size) {
  Bytes mask = black_mask(size);
  const ImageView view(mask.data(), size, PixelFormat::mono8);
  for (int y = 0; y < size.height; ++y) {
    for (int x = y % 2; x < size.width; x += 2) view.row(y)[x] = 255;
  }
  return mask;
}

Bytes spiral_mask(Size size) {
  Bytes mask = black_mask(size);
  const ImageView view(mask.data(), size, PixelFormat::mono8);
  for (int inset = 0; 2 * inset + 2 < std::min(size.width, size.height); inset += 2) {
    const int right = size.width - 1 - inset;
    const int bottom = size.height - 1 - inset;
    // Each turn starts where the turn outside it has ended, and ends two rows below its own start.
    for (int x = std::max(inset - 2, 0); x <= right; ++x) view.row(inset)[x] = 255;
    for (int y = inset; y <= bottom; ++y) view.row(y)[right] = 255;
    for (int x = inset; x <= right; ++x) view.row(bottom)[x] = 255;
    for (int y = inset + 2; y <= bottom; ++y) view.row(y)[inset] = 255;
  }
  return mask;
}

Bytes noise_mask(Size size) {
  Bytes mask = noise_image({size, PixelFormat::mono8});
  for (std::uint8_t& pixel : mask) pixel = pixel < 128 ? 0 : 255;
  return mask;
}

Bytes& CellInputs::of(const Cell& cell) {
  const bool has_12_bit_words =
      bit_depth(cell.format) == 12 && bits_per_pixel(cell.format) % 16 == 0;
  const PixelFormat widest = has_12_bit_words ? PixelFormat::rgb12 : PixelFormat::rgb16;
  const bool is_mask = cell.work == Work::blobs;
  Bytes& image = images_[is_mask ? PixelFormat::mono8 : widest];
  if (image.empty()) image = is_mask ? conveyor_mask(size_) : noise_image({size_, widest});
  return image;
}

}  // namespace cugrab::app::benchmarks
