#pragma once

#include <algorithm>

#include "pixel/levels.hpp"
#include "tile_kernel.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

// Otsu's level is found in two passes: a histogram with one bin for each level, and a search of it.
namespace cugrab::detail {

#ifdef __CUDACC__

constexpr int histogram_columns = 256;
constexpr int histogram_rows = 2;
/// A block counts this many levels in shared memory. Deeper images are read once for each such
/// range, which takes the same time whatever they show.
constexpr int histogram_range = 8192;

template <class Sample>
__global__ void __launch_bounds__(histogram_columns* histogram_rows)
    level_histogram_kernel(const Plane in, unsigned* total, int levels) {
  constexpr int samples = Chunk::samples<Sample>;
  constexpr int size = sizeof(Sample);
  // Levels outside the block's range go to spare bins, which is faster than a branch around them.
  __shared__ unsigned own[size == 1 ? 256 : histogram_range + warp_lanes];
  const unsigned spare = histogram_range + lane();
  const int bins = min(levels, histogram_range);
  const int lowest = static_cast<int>(blockIdx.x) * bins;
  const auto each_bin = [&](const auto& work) {
    const auto first = static_cast<int>(threadIdx.y * histogram_columns + threadIdx.x);
    for (int bin = first; bin < bins; bin += histogram_columns * histogram_rows) work(bin);
  };
  const auto count = [&](int sample) {
    const unsigned bin = size == 1 ? sample : min(sample, levels - 1) - lowest;
    atomicAdd(&own[size == 1 ? bin : min(bin, spare)], 1U);
  };
  each_bin([&](int bin) { own[bin] = 0; });
  __syncthreads();
  const auto rows = static_cast<int>(gridDim.y * histogram_rows);
  for (auto y = static_cast<int>(blockIdx.y * histogram_rows + threadIdx.y); y < in.height;
       y += rows) {
    int x = static_cast<int>(threadIdx.x) * samples;
    for (; x + samples <= in.width; x += histogram_columns * samples) {
      const Chunk chunk = load_chunk_at(in.row(y), x * size, in.width * size);
#pragma unroll
      for (int i = 0; i < samples; ++i) count(chunk.get<Sample>(i));
    }
#pragma unroll 1
    for (; x < in.width; ++x) count(load_sample<Sample>(in.row(y), x));
  }
  __syncthreads();
  each_bin([&](int bin) {
    if (own[bin] > 0) atomicAdd(&total[lowest + bin], own[bin]);
  });
}

#endif

template <class Sample>
struct LevelHistogramKernel {
  int levels;

  void run_on_cpu(const Planes& planes) const {
    const Plane in = planes.in;
    auto* total = reinterpret_cast<unsigned*>(planes.out.data);
    std::fill_n(total, levels, 0);
    // Neighbours are often equal, so they are counted apart and need not wait for one another.
    unsigned apart[4][256] = {};
    for (int y = 0; y < in.height; ++y) {
      const RowBytes row{in.row(y)};
      int x = 0;
      for (; sizeof(Sample) == 1 && x + 4 <= in.width; x += 4) {
        for (int i = 0; i < 4; ++i) ++apart[i][row.get<std::uint8_t>(x + i)];
      }
      for (const int last = levels - 1; x < in.width; ++x)
        ++total[smaller(row.get<Sample>(x), last)];
    }
    for (const auto& counts : apart) {
      for (int level = 0; level < 256; ++level) total[level] += counts[level];
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    // Each block adds its bins to the total, so there are only as many blocks as fill a GPU.
    constexpr int gpu_filling_blocks = 512;
    const int ranges = divide_up(levels, histogram_range);
    const int strips = std::min(divide_up(job.in.height, histogram_rows),
                                gpu_filling_blocks / (levels > 256 ? 2 : 1) / ranges);
    clear(job, job.out.data, levels * sizeof(unsigned));
    launch(level_histogram_kernel<Sample>, job, dim3(ranges, strips),
           dim3(histogram_columns, histogram_rows), job.in,
           reinterpret_cast<unsigned*>(job.out.data), levels);
  }
#endif
};

/// Finds the lowest level with the greatest variance between the two classes, and writes the
/// threshold that applies it. The levels are cut into 16 groups of 16 parts, which are searched
/// side by side.
struct OtsuSearch {
  static constexpr int tile_width = 1;
  static constexpr int tile_height = 1;
  static constexpr int ways = 16;

  /// The number of some pixels, and the sum of their levels.
  struct Class {
    std::uint64_t count;
    std::uint64_t sum;

    CUGRAB_HOST_DEVICE void add(const Class& more) {
      count += more.count;
      sum += more.sum;
    }
  };

  struct alignas(16) FourBins {
    unsigned of[4];
  };

  struct Split {
    double variance;
    int level;

    CUGRAB_HOST_DEVICE void improve(const Split& later) {
      if (later.variance > variance) *this = later;
    }
  };

  struct Shared {
    Class parts[ways][ways];
    Class groups[ways];
    Split best_of_parts[ways][ways];
    Split best_of_groups[ways];
  };

  int levels;
  Above threshold;

  static int columns(const Planes& /*planes*/) { return 1; }

  template <class Team>
  CUGRAB_HOST_DEVICE void tile(const Planes& planes, int /*left*/, int /*top*/, Shared& s,
                               Team team) const {
    const auto* histogram = reinterpret_cast<const unsigned*>(planes.in.data);
    const int width = levels / (ways * ways);
    const auto each_level = [&](int part, int group, const auto& work) {
      const auto visit = [&](int level, unsigned count) {
        work(level, Class{count, std::uint64_t{count} * level});
      };
      const int first = (group * ways + part) * width;
      if (width == 1) return visit(first, histogram[first]);
      // The threads read far apart, so each load is slow and should bring as many bins as it can.
      for (int level = first; level < first + width; level += 4) {
        const FourBins bins = *reinterpret_cast<const FourBins*>(histogram + level);
        CUGRAB_UNROLL
        for (int i = 0; i < 4; ++i) visit(level + i, bins.of[i]);
      }
    };
    team.each(ways, ways, [&](int part, int group) {
      Class pixels{};
      each_level(part, group, [&](int /*level*/, const Class& bin) { pixels.add(bin); });
      s.parts[group][part] = pixels;
    });
    team.each(ways, 1,
              [&](int group, int /*y*/) { s.groups[group] = sum_of(s.parts[group], ways); });
    team.each(ways, ways, [&](int part, int group) {
      const Class all = sum_of(s.groups, ways);
      Class low = sum_of(s.groups, group);
      low.add(sum_of(s.parts[group], part));
      Split best{};
      each_level(part, group, [&](int level, const Class& bin) {
        low.add(bin);
        if (bin.count > 0) best.improve({variance(low, all), level});
      });
      s.best_of_parts[group][part] = best;
    });
    team.each(ways, 1, [&](int group, int /*y*/) {
      s.best_of_groups[group] = best_of(s.best_of_parts[group]);
    });
    team.each(1, 1, [&](int /*x*/, int /*y*/) {
      *reinterpret_cast<Above*>(planes.out.data) = {best_of(s.best_of_groups).level,
                                                    threshold.above, threshold.otherwise};
    });
  }

 private:
  static CUGRAB_HOST_DEVICE Class sum_of(const Class* classes, int count) {
    Class sum{};
    for (int i = 0; i < count; ++i) sum.add(classes[i]);
    return sum;
  }

  static CUGRAB_HOST_DEVICE Split best_of(const Split* splits) {
    Split best{};
    for (int i = 0; i < ways; ++i) best.improve(splits[i]);
    return best;
  }

  /// Returns the variance between the classes, times the square of the number of pixels.
  static CUGRAB_HOST_DEVICE double variance(const Class& low, const Class& all) {
    const auto real = [](std::uint64_t value) { return static_cast<double>(value); };
    const double apart = real(all.sum) * real(low.count) - real(low.sum) * real(all.count);
    const double sizes = real(low.count) * real(all.count - low.count);
    return sizes > 0 ? apart * apart / sizes : 0;
  }
};

}  // namespace cugrab::detail
