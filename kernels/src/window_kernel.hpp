#pragma once

#include "launch.hpp"
#include "pixel/window.hpp"

#ifdef __CUDACC__
#include "window_kernel.cuh"
#endif

namespace cugrab::detail {

/// Rounds a sum of 8-bit samples in 16 bits, so that a vector holds twice as many sums.
struct NarrowLane : OneLane {
  template <unsigned divisor>
  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint32_t mean(std::uint32_t sum) const {
    return static_cast<std::uint16_t>(sum + divisor / 2) / divisor;
  }

  [[nodiscard]] static CUGRAB_HOST_DEVICE std::uint32_t sixteenth(std::uint32_t sum) {
    const auto whole = static_cast<std::int16_t>(static_cast<std::int16_t>(sum + 8) >> 4);
    const std::int16_t raised = whole > 0 ? whole : std::int16_t{0};
    return static_cast<std::uint16_t>(raised < 255 ? raised : std::int16_t{255});
  }
};

/// Runs a linear filter.
template <class Sample, class Filter>
struct WindowKernel {
  static constexpr bool reads_once = true;

  Window<Sample, Filter> window;

  void run_on_cpu(const Planes& planes) const {
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      (y % 2 != 0) != window.odd_top ? filter_row<true>(planes, y) : filter_row<false>(planes, y);
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    launch_windows<Sample, Filter>(job, window.maximum, window.odd_top);
  }
#endif

 private:
  static constexpr int channels = Filter::channels;
  static constexpr int sample_bits = 8 * sizeof(Sample);
  static constexpr int most_pairs = 256;
  using Lanes = std::conditional_t<sizeof(Sample) == 1, NarrowLane, OneLane>;
  /// Holds the samples of an even pixel and of the odd pixel after it.
  using Pair = std::conditional_t<sizeof(Sample) == 1, std::uint16_t, std::uint32_t>;

  template <bool odd_y>
  void filter_row(const Planes& planes, int y) const {
    const Plane in = planes.in;
    const Lanes lanes{OneLane{window.maximum}};
    const std::uint8_t* rows[5];
    for (int r = 0; r < 5; ++r) rows[r] = in.row(inside<Filter::border>(y + r - 2, in.height));
    std::uint8_t* out = planes.out.row(y);

    // The pairs from 1 to `end` have a whole pair on each side.
    const int end = larger(in.width / 2 - 1, 1);
    for (int first = 1; first < end; first += most_pairs) {
      filter_pairs<odd_y>(rows, lanes, first, smaller(most_pairs, end - first), out);
    }
    for (int x = 0; x < in.width; x = x == 1 ? 2 * end : x + 1) {
      const auto at = [&](int dx, int dy) -> std::uint32_t {
        return load_sample<Sample>(rows[dy + 2], inside<Filter::border>(x + dx, in.width));
      };
      std::uint32_t samples[channels];
      Filter::pixel(at, x % 2 != 0, odd_y, lanes, samples);
      for (int c = 0; c < channels; ++c) {
        store_sample(out, x * channels + c, static_cast<Sample>(samples[c]));
      }
    }
  }

  /// Taking a pair apart needs only a shift and a mask, and no shuffle of a vector. The channels
  /// are interleaved in a loop of their own, so that the compiler vectorizes both loops well.
  template <bool odd_y>
  static void filter_pairs(const std::uint8_t* const* rows, Lanes lanes, int first, int count,
                           std::uint8_t* __restrict out) {
    Pair results[channels][most_pairs];
    for (int i = 0; i < count; ++i) {
      const auto filter = [&](int odd_x, std::uint32_t* samples) {
        const auto at = [&](int dx, int dy) -> std::uint32_t {
          const int x = odd_x + dx + 2;
          const auto pair = load_sample<Pair>(rows[dy + 2], first + i + x / 2 - 1);
          return x % 2 == 0 ? pair & ((1U << sample_bits) - 1) : pair >> sample_bits;
        };
        Filter::pixel(at, odd_x != 0, odd_y, lanes, samples);
      };
      std::uint32_t even[channels];
      std::uint32_t odd[channels];
      filter(0, even);
      filter(1, odd);
      for (int c = 0; c < channels; ++c) {
        results[c][i] = static_cast<Pair>(even[c] | odd[c] << sample_bits);
      }
    }
    for (int i = 0; i < 2 * count; ++i) {
      for (int c = 0; c < channels; ++c) {
        const auto* plane = reinterpret_cast<const std::uint8_t*>(results[c]);
        store_sample(out, (2 * first + i) * channels + c, load_sample<Sample>(plane, i));
      }
    }
  }
};

template <class Sample, class Filter>
Prepared prepare_window(int maximum, bool odd_top = false) {
  return prepare(WindowKernel<Sample, Filter>{{maximum, odd_top}},
                 {Role::window, name_of<Window<Sample, Filter>>, Filter::radius});
}

}  // namespace cugrab::detail
