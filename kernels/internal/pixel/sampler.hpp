#pragma once

#include "pixel/plane.hpp"

// A sampler is work in which each output pixel may read any input pixel. It derives from a
// `PixelType`, and has
//
//     column(x) and row(y)       what depends on only one of the two
//     pixel(in, column, row)     which returns `Samples`
//
// `in` has the members of `Stored`. In a fused kernel it computes the pixels that are asked for.
//
// A sampler may set `reads_corners` if `pixel` calls `in.corners` once, with taps that are the same
// or neighbours. The CPU can then use vector instructions for the rest of `pixel`.
namespace cugrab::detail {
// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.

/// Holds one pixel's values in registers, and has the same functions as `RowBytes`.
template <class Value, int count>
struct Channels {
  Value of[count];

  /// The value is already in the sample's range, and narrowing it would cost an instruction.
  template <class Sample>
  [[nodiscard]] CUGRAB_HOST_DEVICE Value get(int index) const {
    return of[index];
  }
  template <class Sample>
  CUGRAB_HOST_DEVICE void put(int index, Sample value) {
    of[index] = value;
  }
};

template <class SampleType, int count>
struct PixelType {
  using Sample = SampleType;
  using Samples = Channels<std::conditional_t<std::is_same_v<Sample, float>, float, int>, count>;
  static constexpr int channels = count;
  static constexpr int bits = 8 * count * sizeof(Sample);
  /// A sampler sets this if it reads its taps in a loop, so that its pixels' loads cannot overlap.
  static constexpr bool has_loops = false;
};

/// The base of a sampler that precomputes nothing for a column or a row.
template <class Pixel>
struct PlainSampler : Pixel {
  static CUGRAB_HOST_DEVICE int column(int x) { return x; }
  static CUGRAB_HOST_DEVICE int row(int y) { return y; }
};

/// Two neighbouring positions along one axis, and the weight of the second position. At a border
/// the two positions are the same.
struct Taps {
  int first;
  int second;
  int weight;
};

/// A small block of pixels, stored row by row.
template <class Samples, int width, int height>
struct Patch {
  Samples at[height][width];
};

/// Gives a sampler an image in memory, and the operation's table.
template <class Pixel>
struct Stored : Plane {
  using Samples = typename Pixel::Samples;
  static constexpr bool is_computed = false;

  const void* table;

  [[nodiscard]] CUGRAB_HOST_DEVICE Samples at(int x, int y) const {
    Samples samples;
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      samples.of[c] = load_sample<typename Pixel::Sample>(row(y), x * Pixel::channels + c);
    }
    return samples;
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE Patch<Samples, 2, 2> corners(const Taps& x,
                                                                const Taps& y) const {
    return {{{at(x.first, y.first), at(x.second, y.first)},
             {at(x.first, y.second), at(x.second, y.second)}}};
  }
};

/// Computes one pixel from an image in memory, as pixel `to` of `out`.
template <class Sampler, class Column, class Row, class Out>
CUGRAB_HOST_DEVICE void gather_pixel(const Sampler& sampler, const Planes& planes,
                                     const Column& column, const Row& row, Out& out, int to) {
  const auto samples = sampler.pixel(Stored<Sampler>{planes.in, planes.table}, column, row);
  CUGRAB_UNROLL
  for (int c = 0; c < Sampler::channels; ++c) {
    out.put(to * Sampler::channels + c, static_cast<typename Sampler::Sample>(samples.of[c]));
  }
}

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace cugrab::detail
