#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define CUGRAB_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CUGRAB_HOST_DEVICE inline
#endif

namespace cugrab::detail {

/// An image as a kernel sees it, after every check has passed. Rows may start at any address.
struct Plane {
  std::uint8_t* data;
  std::size_t pitch;
  int width;
  int height;

  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint8_t* row(int y) const {
    return data + static_cast<std::size_t>(y) * pitch;
  }

  /// Row `y` of the image extended by replicating its top and bottom rows.
  [[nodiscard]] CUGRAB_HOST_DEVICE const std::uint8_t* nearest_row(int y) const {
    const int last = height - 1;
    const int below_top = y < 0 ? 0 : y;
    return row(below_top < last ? below_top : last);
  }
};

template <class Sample>
CUGRAB_HOST_DEVICE Sample load_sample(const std::uint8_t* row, std::ptrdiff_t index) {
  Sample sample;
  memcpy(&sample, row + index * sizeof sample, sizeof sample);
  return sample;
}

template <class Sample>
CUGRAB_HOST_DEVICE void store_sample(std::uint8_t* row, std::ptrdiff_t index, Sample sample) {
  memcpy(row + index * sizeof sample, &sample, sizeof sample);
}

}  // namespace cugrab::detail
