#include "box_filter.hpp"

#include <algorithm>

#include "rounded_mean.hpp"
#include "separable_rows.hpp"

#ifdef __CUDACC__
#include "separable_kernel.cuh"
#endif

namespace cugrab::detail {
namespace {

#ifdef __CUDACC__

/// Keeps a running sum, so that a larger window costs little more.
template <class Sample>
struct SumSlide {
  static constexpr bool paired = false;

  RoundedMean mean;
  unsigned maximum;
  LocalThreshold threshold;

  template <class Load>
  __device__ __forceinline__ void slide(int radius, const Load& load, Chunk* results) const {
    const auto plus = [](std::uint32_t a, std::uint32_t b) { return a + b; };
    const auto minus = [](std::uint32_t a, std::uint32_t b) { return a - b; };
    constexpr int last = slide_results - 1;
    Chunk sum{};
#pragma unroll
    for (int i = 0; i < last; ++i) {
      const Chunk leaving = load(i);
      results[i + 1] = each_word(load(i + 1 + 2 * radius), leaving, minus);
      if (i <= 2 * radius) sum = each_word(sum, leaving, plus);
    }
#pragma unroll 4
    for (int j = last; j < 2 * radius; j += 2) {
      sum = each_word(sum, each_word(load(j), load(j + 1), plus), plus);
    }
    results[0] = sum;
#pragma unroll
    for (int i = 1; i < slide_results; ++i)
      results[i] = each_word(results[i - 1], results[i], plus);
  }

  static __device__ __forceinline__ std::uint32_t prepared(std::uint32_t word) { return word; }
  __device__ __forceinline__ std::uint32_t finished(std::uint32_t sum) const {
    return sizeof(Sample) == 1 ? mean(sum) : min(mean(sum), maximum);
  }

  __device__ __forceinline__ Chunk merged(const Chunk& means, const Chunk& samples) const {
    Chunk results{};
#pragma unroll
    for (int i = 0; i < Chunk::samples<Sample>; ++i) {
      results.put(i, static_cast<Sample>(threshold(samples.get<Sample>(i), means.get<Sample>(i))));
    }
    return results;
  }
};

#endif

template <class Sample>
struct BoxKernel {
  static constexpr bool reads_once = false;

  int channels;
  int radius;
  RoundedMean mean;
  unsigned maximum;
  bool thresholds;
  LocalThreshold threshold;

  void run_on_cpu(const Planes& planes) const {
    const auto down = [&](int y, int first, int count, std::uint32_t* __restrict sums) {
      const auto row = [&](int dy) { return planes.in.nearest_row(y + dy) + first * size; };
      if (y == planes.band_top) {
        std::fill_n(sums, count, 0);
        for (int dy = -radius - 1; dy < radius; ++dy) {
          for (int x = 0; x < count; ++x) sums[x] += load_sample<Sample>(row(dy), x);
        }
      }
      const std::uint8_t* entering = row(radius);
      const std::uint8_t* leaving = row(-radius - 1);
      for (int x = 0; x < count; ++x) {
        sums[x] += load_sample<Sample>(entering, x) - load_sample<Sample>(leaving, x);
      }
    };
    const auto across = [&](const std::uint32_t* columns, int y, int first, int count) {
      alignas(64) StripRow<std::uint32_t> sums;
      add_across(columns, count, sums.data());
      finish(sums.data(), count, planes.in.row(y) + first * size, planes.out.row(y) + first * size);
    };
    filter_strips<std::uint32_t>(planes, channels, radius, down, across);
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    launch_separable<Sample>(job, {channels, radius, radius, thresholds ? job.in : Plane{}},
                             SumSlide<Sample>{mean, maximum, threshold});
  }
#endif

 private:
  static constexpr int size = sizeof(Sample);

  void add_across(const std::uint32_t* columns, int count, std::uint32_t* __restrict sums) const {
    // A running sum cannot be vectorized, and so pays only for a wide window.
    constexpr int widest_folded_radius = 5;
    const int step = channels;
    if (radius <= widest_folded_radius) {
      return fold_taps(sums, count, 2 * radius + 1, 0U, [&](int t) {
        return [from = columns + t * step](std::uint32_t sum, int x) { return sum + from[x]; };
      });
    }
    const std::uint32_t* entering = columns + 2 * radius * step;
    for (int channel = 0; channel < step; ++channel) {
      std::uint32_t sum = 0;
      for (int t = 0; t < 2 * radius; ++t) sum += columns[channel + t * step];
      for (int x = channel; x < count; x += step) {
        sums[x] = sum + entering[x];
        sum += entering[x] - columns[x];
      }
    }
  }

  void finish(const std::uint32_t* sums, int count, const std::uint8_t* in,
              std::uint8_t* __restrict out) const {
    const BoxKernel own = *this;
    if (!thresholds) {
      for (int x = 0; x < count; ++x)
        store_sample(out, x, static_cast<Sample>(std::min(own.mean(sums[x]), own.maximum)));
      return;
    }
    for (int x = 0; x < count; ++x) {
      const int result =
          own.threshold(load_sample<Sample>(in, x), static_cast<int>(own.mean(sums[x])));
      store_sample(out, x, static_cast<Sample>(result));
    }
  }
};

}  // namespace

Prepared prepare_box_filter(PixelFormat format, int size,
                            const std::optional<LocalThreshold>& threshold) {
  const Prepared kernel = by_sample(format, [&](auto sample) {
    return prepare(BoxKernel<decltype(sample)>{channels(format), size / 2, RoundedMean(size * size),
                                               static_cast<unsigned>(max_sample(format)),
                                               threshold.has_value(),
                                               threshold.value_or(LocalThreshold{})});
  });
  return with_halo(with_mapping(kernel, PointMapping{}), size / 2);
}

}  // namespace cugrab::detail
