#pragma once

#include "pixel/sampler.hpp"

// These samplers read each pixel at any position of the input, for warp and remap.
namespace cugrab::detail {
// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.

/// A position along one axis, in 2048ths of a pixel. It counts from the pixel before the first, so
/// that it is never negative.
struct FinePosition {
  static constexpr int bits = 11;
  static constexpr int unit = 1 << bits;

  int value;

  /// Rounds a position that is already in those units. A NaN lies before the image.
  static CUGRAB_HOST_DEVICE FinePosition nearest(float fine, int count) {
    return {round_sample(fine, (count + 1) * unit)};
  }
};

/// Bilinear interpolation of an image that is black outside.
template <class Pixel, class In>
CUGRAB_HOST_DEVICE auto sample_on_black(const In& in, FinePosition x, FinePosition y) {
  struct Axis {
    Taps taps;
    unsigned weights[2];
  };
  const auto axis = [](FinePosition at, int count) {
    const int second = at.value >> FinePosition::bits;
    const unsigned fraction = at.value & (FinePosition::unit - 1);
    const auto is_inside = [&](int i) {
      return static_cast<unsigned>(i) < static_cast<unsigned>(count);
    };
    return Axis{{saturate(second - 1, count - 1), smaller(second, count - 1), 0},
                {is_inside(second - 1) ? FinePosition::unit - fraction : 0,
                 is_inside(second) ? fraction : 0}};
  };
  using Sum = std::conditional_t<sizeof(typename Pixel::Sample) == 1, unsigned, std::uint64_t>;
  const Axis across = axis(x, in.width);
  const Axis down = axis(y, in.height);
  const auto corners = in.corners(across.taps, down.taps);
  typename Pixel::Samples samples;
  CUGRAB_UNROLL
  for (int c = 0; c < Pixel::channels; ++c) {
    const auto row = [&](int j) {
      return Sum{down.weights[j]} * (across.weights[0] * corners.at[j][0].of[c] +
                                     across.weights[1] * corners.at[j][1].of[c]);
    };
    constexpr int bits = 2 * FinePosition::bits;
    samples.of[c] = static_cast<int>((row(0) + row(1) + (1U << (bits - 1))) >> bits);
  }
  return samples;
}

/// Returns 1 / x by Newton's method. A GPU's own division branches, which would keep a thread's
/// loads from overlapping.
CUGRAB_HOST_DEVICE float reciprocal(float x) {
  auto estimate = same_bits<float>(0x7EF311C7U - same_bits<unsigned>(x));
  CUGRAB_UNROLL
  for (int i = 0; i < 3; ++i) estimate = fmaf(estimate, fmaf(-x, estimate, 1), estimate);
  return estimate;
}

template <class Pixel>
struct Homography : Pixel {
  static constexpr bool reads_corners = true;

  struct Row {
    float of[3];
  };

  /// The matrix maps a pixel of the result to its `FinePosition`s in the input.
  float matrix[3][3];
  bool has_perspective;

  static CUGRAB_HOST_DEVICE float column(int x) { return static_cast<float>(x); }

  [[nodiscard]] CUGRAB_HOST_DEVICE Row row(int y) const {
    const auto term = [&](int i) {
      return fmaf(matrix[i][1], static_cast<float>(y), matrix[i][2]);
    };
    return {{term(0), term(1), term(2)}};
  }

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, float x, const Row& y) const {
    const auto sum = [&](int i) { return fmaf(matrix[i][0], x, y.of[i]); };
#ifdef __CUDA_ARCH__
    const float scale = has_perspective ? reciprocal(sum(2)) : 1;
#else
    // gcc cannot vectorize that choice. Without perspective, this is exactly 1 too.
    const float scale = reciprocal(sum(2));
#endif
    return sample_on_black<Pixel>(in, FinePosition::nearest(sum(0) * scale, in.width),
                                  FinePosition::nearest(sum(1) * scale, in.height));
  }
};

/// The table of remap has one of these for each pixel of the result.
struct alignas(8) SourcePoint {
  FinePosition x;
  FinePosition y;
};

template <class Pixel>
struct TableOfPoints : Pixel {
  static constexpr bool reads_corners = true;

  int width;
  int height;

  [[nodiscard]] CUGRAB_HOST_DEVICE int column(int x) const { return clamp(x, 0, width - 1); }
  [[nodiscard]] CUGRAB_HOST_DEVICE int row(int y) const { return clamp(y, 0, height - 1) * width; }

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, int x, int row_start) const {
    const SourcePoint point = static_cast<const SourcePoint*>(in.table)[row_start + x];
    return sample_on_black<Pixel>(in, point.x, point.y);
  }
};

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace cugrab::detail
