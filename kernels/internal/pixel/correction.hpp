#pragma once

#include "pixel/sampler.hpp"

// This arithmetic corrects pixels by a table, for flatfield, difference and defects.
namespace cugrab::detail {

/// Flatfield's table has one `Correction` for each sample.
struct alignas(8) Correction {
  float dark;
  float gain;
};

template <class Pixel>
struct Corrector : PlainSampler<Pixel> {
  using Entry = Channels<Correction, Pixel::channels>;

  int maximum;
  int last_row;  ///< A table of one row serves every row.

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, int x, int y) const {
    const auto* row =
        static_cast<const Entry*>(in.table) + std::ptrdiff_t{smaller(y, last_row)} * in.width;
    return apply(in.at(x, y), row[x]);
  }

  template <class Samples>
  [[nodiscard]] CUGRAB_HOST_DEVICE Samples apply(Samples samples, const Entry entry) const {
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      const auto sample = static_cast<float>(samples.of[c]);
      samples.of[c] = round_sample((sample - entry.of[c].dark) * entry.of[c].gain, maximum);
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
  [[nodiscard]] CUGRAB_HOST_DEVICE Samples apply(Samples samples, const Entry entry) const {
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
