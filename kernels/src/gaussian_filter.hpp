#pragma once

#include <cmath>

#include "prepare.hpp"
#include "separable_rows.hpp"

#ifdef __CUDACC__
#include "separable_kernel.cuh"
#endif

namespace cugrab::detail {

constexpr int max_blur_radius = 15;

/// A filter's weights from its first tap on. The zeros after the last tap let the GPU add each
/// input to all of a thread's results.
struct TapWeights {
  float of[2 * max_blur_radius + 8];
};

#ifdef __CUDACC__

/// A sample's bits are read as a subnormal float, which is the sample times 2^-149, so that samples
/// need no conversion. Scaling by a power of two changes no rounding.
struct WeightedSlide {
  static constexpr bool paired = false;
  /// After two passes with weights of this scale, a result is twice its true value.
  static constexpr float scale = 0x1p75F;

  TapWeights weights;
  unsigned maximum;

  template <class Load>
  __device__ __forceinline__ void slide(int radius, const Load& load, Chunk* results) const {
    const auto add = [&](const Chunk& input, int j, int first, int end) {
#pragma unroll
      for (int i = first; i < end; ++i) {
        const float weight = weights.of[j - i];
        results[i] = each_word(results[i], input, [&](std::uint32_t sum, std::uint32_t value) {
          return __float_as_uint(fmaf(weight, __uint_as_float(value), __uint_as_float(sum)));
        });
      }
    };
#pragma unroll
    for (int j = 0; j < slide_results; ++j) {
      results[j] = {};
      add(load(j), j, 0, j + 1);
    }
    if (radius == 3) {
      // At this common size, leaving out the weights that are zero saves a third of the work.
#pragma unroll
      for (int j = slide_results; j < slide_results + 6; ++j) add(load(j), j, j - 6, slide_results);
      return;
    }
#pragma unroll 1
    for (int j = slide_results; j < slide_results + 2 * radius; j += 2) {
      const Chunk inputs[2] = {load(j), load(j + 1)};
      add(inputs[0], j, 0, slide_results);
      add(inputs[1], j + 1, 0, slide_results);
    }
  }

  static __device__ __forceinline__ std::uint32_t prepared(std::uint32_t word) { return word; }
  __device__ __forceinline__ std::uint32_t finished(std::uint32_t twice) const {
    return min(__float2uint_rz(fmaf(__uint_as_float(twice), 0.5F, 0.5F)), maximum);
  }
  static __device__ __forceinline__ Chunk merged(const Chunk& own, const Chunk& /*other*/) {
    return own;
  }
};

#endif

/// A separable filter with weights that are not negative. For 8 bits they are whole 256ths, which
/// makes every sum exact. For more bits, both devices add the taps in the same order.
template <class Sample>
struct GaussianKernel {
  static constexpr bool reads_once = false;

  int channels;
  int radius;
  int maximum;
  TapWeights weights;

  void run_on_cpu(const Planes& planes) const {
    using Column = std::conditional_t<sizeof(Sample) == 1, std::uint16_t, float>;
    constexpr float unit = sizeof(Sample) == 1 ? 256 : 1;
    const int taps = 2 * radius + 1;
    alignas(64) StripRow<float> sums;
    const auto down = [&](int y, int first, int count, float* __restrict values) {
      alignas(64) StripRow<Column> columns;
      fold_taps(columns.data(), count, taps, Column{}, [&](int t) {
        return [row = planes.in.nearest_row(y - radius + t) + first * sizeof(Sample),
                weight = static_cast<Column>(weights.of[t] * unit)](Column sum, int x) {
          return multiply_add(weight, static_cast<Column>(load_sample<Sample>(row, x)), sum);
        };
      });
      for (int x = 0; x < count; ++x) values[x] = columns[x];
    };
    const auto across = [&](const float* values, int y, int first, int count) {
      fold_taps(sums.data(), count, taps, 0.0F, [&](int t) {
        return [from = values + t * channels, weight = weights.of[t] / unit](float sum, int x) {
          return multiply_add(weight, from[x], sum);
        };
      });
      std::uint8_t* __restrict out = planes.out.row(y) + first * sizeof(Sample);
      for (int x = 0, most = maximum; x < count; ++x) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): No sum is negative.
        store_sample(out, x, static_cast<Sample>(smaller(static_cast<int>(sums[x] + 0.5F), most)));
      }
    };
    filter_strips<float>(planes, channels, radius, down, across);
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    WeightedSlide slide{weights, static_cast<unsigned>(maximum)};
    for (float& weight : slide.weights.of) weight *= WeightedSlide::scale;
    launch_separable<Sample>(job, {channels, radius, radius}, slide);
  }
#endif

 private:
  static float multiply_add(float a, float b, float sum) { return fmaf(a, b, sum); }
  static std::uint16_t multiply_add(std::uint16_t a, std::uint16_t b, std::uint16_t sum) {
    return static_cast<std::uint16_t>(a * b + sum);
  }
};

}  // namespace cugrab::detail
