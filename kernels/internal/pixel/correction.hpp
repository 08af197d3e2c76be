#pragma once

#include "pixel/sampler.hpp"

// This arithmetic corrects pixels by a table, for flatfield, difference and defects.
namespace cugrab::detail {

/// Flatfield's table has one of these for each sample. Storing the gain instead would make the
/// table up to four times as large, and reading it takes longer than dividing.
template <class Sample>
struct alignas(2 * sizeof(Sample)) Correction {
  Sample dark;
  Sample span;  ///< This is flat - dark, or 0 if the flat is no brighter.
};

template <class Sample>
CUGRAB_HOST_DEVICE int flat_corrected(int sample, Correction<Sample> entry, float mean,
                                      int maximum) {
  const float light = static_cast<float>(sample - entry.dark) * (entry.span > 0 ? mean : 1);
  const auto span = static_cast<float>(larger(entry.span, 1));
#ifdef __CUDA_ARCH__
  // For a whole divisor of 16 bits, adding the remainder's share to a rough quotient gives exactly
  // the result of a division, without that division's branch.
  const float rough = __fdividef(1, span);
  const float quotient = light * rough;
  return round_sample(fmaf(fmaf(-span, quotient, light), rough, quotient), maximum);
#else
  return round_sample(light / span, maximum);
#endif
}

struct FlatConstants {
  int last_row;  ///< A table of one row serves every row.
  int maximum;
  /// These are the mean spans of each channel, or else of each place in a 2x2 block.
  Channels<float, 4> means;
};

template <class Pixel>
struct Corrector : FlatConstants {
  using Entry = Channels<Correction<typename Pixel::Sample>, Pixel::channels>;

  template <class Samples>
  [[nodiscard]] CUGRAB_HOST_DEVICE Samples apply(Samples samples, const Entry entry, int x,
                                                 int y) const {
    const float even = (y & 1) == 0 ? means.of[0] : means.of[2];
    const float odd = (y & 1) == 0 ? means.of[1] : means.of[3];
    const float of_place = (x & 1) == 0 ? even : odd;
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      samples.of[c] = flat_corrected(samples.of[c], entry.of[c],
                                     Pixel::channels == 1 ? of_place : means.of[c], maximum);
    }
    return samples;
  }
};

/// The table of difference holds the reference's samples.
template <class Pixel>
struct AbsoluteDifference {
  using Entry = Channels<typename Pixel::Sample, Pixel::channels>;

  int last_row;

  template <class Samples>
  [[nodiscard]] CUGRAB_HOST_DEVICE Samples apply(Samples samples, const Entry entry, int /*x*/,
                                                 int /*y*/) const {
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      samples.of[c] = larger(samples.of[c], entry.of[c]) - smaller(samples.of[c], entry.of[c]);
    }
    return samples;
  }
};

/// The table of defects has one byte for each pixel. Each set bit marks a neighbour whose value
/// helps to replace the pixel.
constexpr int neighbours = 8;

CUGRAB_HOST_DEVICE int place_of(int neighbour) { return neighbour < 4 ? neighbour : neighbour + 1; }
CUGRAB_HOST_DEVICE int step_x(int neighbour) { return place_of(neighbour) % 3 - 1; }
CUGRAB_HOST_DEVICE int step_y(int neighbour) { return place_of(neighbour) / 3 - 1; }

template <class Pixel>
struct DefectRepair : PlainSampler<Pixel> {
  int reach;

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, int x, int y) const {
    const unsigned sound =
        static_cast<const std::uint8_t*>(in.table)[std::ptrdiff_t{y} * in.width + x];
    if (sound == 0) return in.at(x, y);
    typename Pixel::Samples sums{};
    int count = 0;
    CUGRAB_KEEP_LOOP
    for (int n = 0; n < neighbours; ++n) {
      if ((sound >> n & 1U) == 0) continue;
      const auto samples = in.at(x + reach * step_x(n), y + reach * step_y(n));
      for (int c = 0; c < Pixel::channels; ++c) sums.of[c] += samples.of[c];
      ++count;
    }
    for (int& sum : sums.of) sum = (sum + count / 2) / larger(count, 1);
    return sums;
  }
};

}  // namespace cugrab::detail
