#pragma once

#include <array>
#include <cstring>

#include "pixel/sampler.hpp"

// A compiler cannot vectorize a loop that loads from scattered places. So the CPU runs a sampler
// that sets `reads_corners` twice on a batch of pixels. The first run only notes which corners each
// pixel asks for. A scalar loop then loads those corners, and the second run computes with them.
namespace cugrab::detail {

template <class Sampler, class = void>
inline constexpr bool reads_corners = false;
template <class Sampler>
inline constexpr bool reads_corners<Sampler, std::enable_if_t<Sampler::reads_corners>> = true;

/// Holds two neighbouring pixels from each of two rows, for each pixel of a batch.
template <class Pixel>
class CornerBatch {
 public:
  using Samples = typename Pixel::Samples;
  using Corners = Patch<Samples, 2, 2>;
  static constexpr int size = 256;

  CUGRAB_HOST_DEVICE void note(int i, const Taps& x, const Taps& y, int width) {
    lefts_[i] = left_of(x, width);
    rows_[0][i] = y.first;
    rows_[1][i] = y.second;
  }

  void load(const Plane& in, int count) {
    // In an image of one column, the only pixel stands for both neighbours.
    std::array<std::uint8_t, 2 * pixel_bytes> repeated{};
    for (int i = 0; i < count; ++i) {
      for (int r = 0; r < 2; ++r) {
        const std::uint8_t* pair = in.row(rows_[r][i]) + lefts_[i] * pixel_bytes;
        if (in.width == 1) {
          std::memcpy(repeated.data(), pair, pixel_bytes);
          pair = repeated.data();
        }
        words_[r][0][i] = load_sample<Word>(pair, 0);
        if (words > 1) words_[r][words - 1][i] = load_sample<Word>(pair + 2 * pixel_bytes, -1);
      }
    }
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE Corners corners(int i, const Taps& x, int width) const {
    const int left = left_of(x, width);
    return {{{pixel(0, i, x.first != left), pixel(0, i, x.second != left)},
             {pixel(1, i, x.first != left), pixel(1, i, x.second != left)}}};
  }

 private:
  using Sample = typename Pixel::Sample;
  static constexpr int pixel_bytes = Pixel::bits / 8;
  /// A pair of Mono pixels fills one word. An RGB pair takes two words that overlap, so that the
  /// left pixel starts the first word and the right pixel ends the second word.
  static constexpr int words = Pixel::channels == 1 ? 1 : 2;
  using Word =
      std::conditional_t<pixel_bytes == 1, std::uint16_t,
                         std::conditional_t<pixel_bytes <= 3, std::uint32_t, std::uint64_t>>;

  static CUGRAB_HOST_DEVICE int left_of(const Taps& x, int width) {
    return smaller(x.first, larger(width - 2, 0));
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE Samples pixel(int r, int i, bool is_right) const {
    constexpr int bits = 8 * sizeof(Sample);
    const Word left = words_[r][0][i];
    const auto right = static_cast<Word>(words_[r][words - 1][i] >> bits);
    const Word word = is_right ? right : left;
    Samples samples;
    for (int c = 0; c < Pixel::channels; ++c) {
      samples.of[c] = static_cast<int>(word >> c * bits & ((1U << bits) - 1));
    }
    return samples;
  }

  std::array<int, size> lefts_{};
  std::array<std::array<int, size>, 2> rows_{};
  std::array<std::array<std::array<Word, size>, words>, 2> words_;
};

/// Stands in for the image while a sampler computes pixel `index` of a batch.
template <class Pixel, bool is_loaded>
struct BatchedImage : Stored<Pixel> {
  CornerBatch<Pixel>* batch;
  int index;

  [[nodiscard]] CUGRAB_HOST_DEVICE typename CornerBatch<Pixel>::Corners corners(
      const Taps& x, const Taps& y) const {
    if (is_loaded) return batch->corners(index, x, this->width);
    batch->note(index, x, y, this->width);
    return {};
  }
};

template <class Sampler>
void interpolate_row(const Sampler& sampler, const Planes& planes, int y,
                     std::uint8_t* __restrict out) {
  using Sample = typename Sampler::Sample;
  using Pixel = PixelType<Sample, Sampler::channels>;
  const Stored<Pixel> image{planes.in, planes.table};
  const auto row = sampler.row(y);
  CornerBatch<Pixel> batch;
  std::array<std::array<Sample, batch.size>, Pixel::channels> results;
  for (int left = 0; left < planes.out.width; left += batch.size) {
    const int count = smaller(batch.size, planes.out.width - left);
    for (int i = 0; i < count; ++i) {
      const BatchedImage<Pixel, false> in{image, &batch, i};
      static_cast<void>(sampler.pixel(in, sampler.column(left + i), row));
    }
    batch.load(image, count);
    for (int i = 0; i < count; ++i) {
      const BatchedImage<Pixel, true> in{image, &batch, i};
      const auto samples = sampler.pixel(in, sampler.column(left + i), row);
      for (int c = 0; c < Pixel::channels; ++c) results[c][i] = static_cast<Sample>(samples.of[c]);
    }
    for (int i = 0; i < count; ++i) {
      for (int c = 0; c < Pixel::channels; ++c) {
        store_sample(out, (left + i) * Pixel::channels + c, results[c][i]);
      }
    }
  }
}

}  // namespace cugrab::detail
