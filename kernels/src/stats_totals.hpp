#pragma once

#include "colour_sums.hpp"
#include "pixel/plane.hpp"

// Both devices add up an image's statistics in these integers.
namespace cugrab::detail::statistics {

constexpr int bins = 256;

/// Every field starts from zero, so the minimum is stored as its distance below white.
struct Sums {
  unsigned long long sum;
  unsigned long long squared_steps;
  unsigned maximum;
  unsigned depth_below_white;
};

constexpr unsigned white = 0xFFFF;

struct Totals {
  Sums sums;
  unsigned histogram[bins];
  /// A Bayer image is also added up by each pixel's place in its 2x2 block.
  unsigned long long places[2][2];
};

/// This is the memory of a `StatsResult`.
struct StoredStats {
  Totals totals;
  ColourSums colours;
};

CUGRAB_HOST_DEVICE unsigned square(unsigned step) { return step * step; }

/// Returns the row two below `y`, or row `y` itself at the bottom of the image.
CUGRAB_HOST_DEVICE const std::uint8_t* row_below(const Plane& in, int y) {
  return in.row(y + 2 < in.height ? y + 2 : y);
}

template <class Wide>
struct Tally {
  Wide sum = 0;
  Wide squared_steps = 0;
  int minimum = white;
  int maximum = 0;

  CUGRAB_HOST_DEVICE void add_level(int sample, unsigned count) {
    sum += static_cast<Wide>(sample) * count;
    minimum = smaller(minimum, sample);
    maximum = larger(maximum, sample);
  }

  /// Adds the squared differences between a sample and the samples two to its right and two below
  /// it. Returns the sample.
  template <class Sample>
  CUGRAB_HOST_DEVICE int add_steps(const Plane& in, int x, int y) {
    const unsigned sample = load_sample<Sample>(in.row(y), x);
    const unsigned right = load_sample<Sample>(in.row(y), x + 2 < in.width ? x + 2 : x);
    const unsigned below = load_sample<Sample>(row_below(in, y), x);
    squared_steps += Wide{square(right - sample)} + square(below - sample);
    return static_cast<int>(sample);
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE Sums sums() const {
    return {sum, squared_steps, static_cast<unsigned>(maximum),
            white - static_cast<unsigned>(minimum)};
  }
};

template <class Sample>
CUGRAB_HOST_DEVICE int bin_of(int sample, int shift) {
  return sizeof(Sample) == 1 ? sample : smaller(sample >> shift, bins - 1);
}

}  // namespace cugrab::detail::statistics
