#pragma once

#include <limits>

#include "pixel/rank.hpp"
#include "prepare.hpp"
#include "separable_rows.hpp"

#ifdef __CUDACC__
#include "sample_pair.cuh"
#include "separable_kernel.cuh"
#endif

namespace cugrab::detail {

#ifdef __CUDACC__

/// Finds minima. A maximum is the complement of the minimum of the complements.
template <class Sample>
struct MinimumSlide {
  static constexpr bool paired = true;

  std::uint32_t complement;

  template <class Load>
  __device__ __forceinline__ void slide(int radius, const Load& load, Chunk* results) const {
    radius <= 2 ? narrow(radius, load, results) : wide(2 * radius + 1, load, results);
  }

  __device__ __forceinline__ std::uint32_t prepared(std::uint32_t word) const {
    return word ^ complement;
  }
  __device__ __forceinline__ std::uint32_t finished(std::uint32_t word) const {
    return word ^ complement;
  }
  __device__ __forceinline__ Chunk merged(const Chunk& own, const Chunk& other) const {
    return each_word(own, other, [&](std::uint32_t a, std::uint32_t b) {
      return finished(sizeof(Sample) == 1 ? __vminu4(prepared(a), prepared(b))
                                          : __vminu2(prepared(a), prepared(b)));
    });
  }

 private:
  static __device__ __forceinline__ Chunk least(const Chunk& a, const Chunk& b) {
    return each_word(a, b, [](std::uint32_t first, std::uint32_t second) {
      return lesser(SamplePair<Sample>{first}, SamplePair<Sample>{second}).bits;
    });
  }

  /// A window of five is a window of three that is applied twice.
  template <class Load>
  static __device__ __forceinline__ void narrow(int radius, const Load& load, Chunk* results) {
    Chunk values[slide_results + 4];
#pragma unroll
    for (int j = 0; j < slide_results + 4; ++j) {
      values[j] = load(min(j, slide_results - 1 + 2 * radius));
    }
#pragma unroll
    for (int round = 0; round < 2; ++round) {
      if (round >= radius) break;
#pragma unroll
      for (int j = 0; j < slide_results + 2 - 2 * round; j += 2) {
        const Chunk middle = least(values[j + 1], values[j + 2]);
        values[j] = least(values[j], middle);
        values[j + 1] = least(middle, values[j + 3]);
      }
    }
#pragma unroll
    for (int i = 0; i < slide_results; ++i) results[i] = values[i];
  }

  /// As in van Herk's method, each window is the end of the first inputs, a middle that all windows
  /// share, and the start of the last inputs.
  template <class Load>
  static __device__ __forceinline__ void wide(int length, const Load& load, Chunk* results) {
    constexpr int last = slide_results - 1;
#pragma unroll
    for (int i = last - 1; i >= 0; --i) {
      results[i] = i == last - 1 ? load(i) : least(load(i), results[i + 1]);
    }
    Chunk shared = {{~0U, ~0U, ~0U, ~0U}};
    if constexpr (sizeof(Sample) == 1) shared = {{0xFF00FF, 0xFF00FF, 0xFF00FF, 0xFF00FF}};
#pragma unroll 4
    for (int j = last; j < length; j += 2) shared = least(shared, least(load(j), load(j + 1)));
#pragma unroll
    for (int i = 0; i <= last; ++i) {
      if (i > 0) shared = least(shared, load(length - 1 + i));
      results[i] = i < last ? least(results[i], shared) : shared;
    }
  }
};

#endif

/// Erodes or dilates by a rectangle. If `other` has data, the result is also at most, or at least,
/// that image, which may be the output.
template <class Sample>
struct ExtremeKernel {
  static constexpr bool reads_once = false;

  int channels;
  int radius_x;
  int radius_y;
  bool dilates;
  Plane other;

  void run_on_cpu(const Planes& planes) const {
    dilates ? filter<true>(planes) : filter<false>(planes);
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    launch_separable<Sample>(job, {channels, radius_x, radius_y, other},
                             MinimumSlide<Sample>{dilates ? ~0U : 0U});
  }
#endif

 private:
  template <bool finds_maximum>
  void filter(const Planes& planes) const {
    constexpr int size = sizeof(Sample);
    constexpr Sample start = finds_maximum ? 0 : std::numeric_limits<Sample>::max();
    const auto taking = [](const void* from) {
      return [row = static_cast<const std::uint8_t*>(from)](Sample extreme, int x) {
        const auto sample = load_sample<Sample>(row, x);
        return finds_maximum ? greater(extreme, sample) : lesser(extreme, sample);
      };
    };
    const auto down = [&](int y, int first, int count, Sample* values) {
      if (radius_y == 0) {
        std::memcpy(values, planes.in.row(y) + first * size, count * sizeof(Sample));
        return;
      }
      fold_taps(values, count, 2 * radius_y + 1, start, [&](int t) {
        return taking(planes.in.nearest_row(y + t - radius_y) + first * size);
      });
    };
    const auto across = [&](const Sample* values, int y, int first, int count) {
      alignas(64) StripRow<Sample> results;
      alignas(64) StripRow<Sample> of_five;
      const auto fold = [&](Sample* to, const Sample* from, int length, int taps, int stride) {
        fold_taps(to, count + (2 * radius_x + 1 - length) * channels, taps, start, [&](int t) {
          return taking(from + smaller(t * stride, length - stride) * channels);
        });
      };
      // A long window is made of windows of five, of which the last two may overlap.
      const int length = 2 * radius_x + 1;
      if (length > 9) {
        fold(of_five.data(), values, 5, 5, 1);
        fold(results.data(), of_five.data(), length, divide_up(length, 5) | 1, 5);
      }
      if (length > 1 && length <= 9) fold(results.data(), values, length, length, 1);
      const Sample* extremes = length > 1 ? results.data() : values;
      std::uint8_t* out = planes.out.row(y) + first * size;
      if (other.data == nullptr) {
        std::memcpy(out, extremes, count * sizeof(Sample));
        return;
      }
      const auto merge = taking(other.row(y) + first * size);
      for (int x = 0; x < count; ++x) store_sample(out, x, merge(extremes[x], x));
    };
    filter_strips<Sample>(planes, channels, radius_x, down, across);
  }
};

}  // namespace cugrab::detail
