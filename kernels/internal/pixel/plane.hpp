#pragma once

#include "pixel/portable.hpp"

namespace cugrab::detail {

CUGRAB_HOST_DEVICE constexpr int divide_up(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}
CUGRAB_HOST_DEVICE constexpr int round_up(int value, int step) {
  return divide_up(value, step) * step;
}

constexpr int warp_lanes = 32;

CUGRAB_HOST_DEVICE int smaller(int a, int b) { return a < b ? a : b; }
CUGRAB_HOST_DEVICE int larger(int a, int b) { return a > b ? a : b; }
CUGRAB_HOST_DEVICE int clamp(int value, int low, int high) {
  return smaller(larger(value, low), high);
}

/// This takes one instruction on recent GPUs. Never compare the result with `value`. CUDA 13.0
/// folds that comparison into the instruction, and then finds the two equal for a negative value.
CUGRAB_HOST_DEVICE int saturate(int value, int maximum) {
  return larger(smaller(value, maximum), 0);
}

template <class To, class From>
CUGRAB_HOST_DEVICE To same_bits(From from) {
  To to{};
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Rounds to the nearest whole number from 0 to `maximum`.
CUGRAB_HOST_DEVICE int round_sample(float value, int maximum) {
#ifdef __CUDA_ARCH__
  // This conversion saturates by itself, and makes 0 of a NaN.
  return static_cast<int>(min(__float2uint_rz(value + 0.5F), static_cast<unsigned>(maximum)));
#else
  const float raised = value > 0 ? value + 0.5F : 0;
  return raised < static_cast<float>(maximum) ? static_cast<int>(raised) : maximum;
#endif
}

enum class Border { replicate, mirror };

/// Returns the index that stands in for an index outside 0 to `count`. A mirrored border needs a
/// `count` of at least 2.
template <Border border>
CUGRAB_HOST_DEVICE int inside(int index, int count) {
  if constexpr (border == Border::mirror) {
    while (index < 0 || index >= count) index = index < 0 ? -index : 2 * (count - 1) - index;
  }
  return clamp(index, 0, count - 1);
}

/// An image as a kernel sees it, after every check has passed. Rows may start at any address.
struct Plane {
  std::uint8_t* data;
  std::ptrdiff_t pitch;  ///< This is 0 if packed rows share bytes.
  int width;
  int height;

  /// The pitch of several rows fits in 32 bits, which lets a GPU find a row with one instruction.
  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint8_t* row(int y) const {
    return data + std::ptrdiff_t{y} * static_cast<int>(pitch);
  }

  /// Returns row `y` of the image, extended by replicating its top and bottom rows.
  [[nodiscard]] CUGRAB_HOST_DEVICE const std::uint8_t* nearest_row(int y) const {
    return row(inside<Border::replicate>(y, height));
  }
};

/// All the memory that a kernel touches.
///
/// A kernel that states its `halo_rows` can be run on a band of the result. The input then ends
/// with the last row that has arrived. The kernel may also write wrong values below the band, which
/// the next band overwrites.
struct Planes {
  Plane in;
  Plane out;
  const void* table;
  int band_top = 0;  ///< This is even.
  int band_limit = 0x7FFFFFFF;
  /// This is the scratch memory that `Prepared::workspace_bytes` asks for. It is aligned to 256
  /// bytes, and its contents start undefined.
  std::uint8_t* workspace = nullptr;

  [[nodiscard]] CUGRAB_HOST_DEVICE int band_end() const { return smaller(band_limit, out.height); }
  [[nodiscard]] CUGRAB_HOST_DEVICE int band_rows() const { return band_end() - band_top; }
};

template <class Sample>
CUGRAB_HOST_DEVICE Sample load_sample(const std::uint8_t* row, std::ptrdiff_t index) {
  Sample sample;
  memcpy(&sample, row + index * static_cast<std::ptrdiff_t>(sizeof sample), sizeof sample);
  return sample;
}

template <class Sample>
CUGRAB_HOST_DEVICE void store_sample(std::uint8_t* row, std::ptrdiff_t index, Sample sample) {
  memcpy(row + index * static_cast<std::ptrdiff_t>(sizeof sample), &sample, sizeof sample);
}

/// A row in memory. It has the same functions as `Words`, so that a pixel's code can take either.
struct RowBytes {
  std::uint8_t* data;

  template <class Sample>
  [[nodiscard]] CUGRAB_HOST_DEVICE Sample get(std::ptrdiff_t index) const {
    return load_sample<Sample>(data, index);
  }

  template <class Sample>
  CUGRAB_HOST_DEVICE void put(std::ptrdiff_t index, Sample value) const {
    store_sample(data, index, value);
  }
};

}  // namespace cugrab::detail
