#pragma once

#include "launch.hpp"
#include "sample_runs.cuh"

// This kernel filters a tile down its columns and then along its rows. The filter's size and the
// number of channels are run-time values, so one kernel serves them all.
//
// In both passes, a thread makes 8 consecutive results in each of several lines at once. A line is
// a column in the first pass and a row in the second, and a word holds one line's value, or two if
// the filter is `paired`. A filter has
//
//     void slide(int radius, Load load, Chunk* results)   where load(j) is input j of 8 + 2 radius
//     std::uint32_t prepared(std::uint32_t samples)       for each word that is read
//     std::uint32_t finished(std::uint32_t result)        which makes samples of a word of results
//     Chunk merged(Chunk samples, Chunk other)            for the image `SeparableShape::other`
namespace cugrab::detail {

constexpr int slide_results = 8;
/// A tile has one of these numbers of samples in a row, with its margins, and a thread for each.
constexpr int narrow_tile = 256;
constexpr int wide_tile = 384;
constexpr int separable_groups = 8;

struct SeparableShape {
  int channels;
  int radius_x;
  int radius_y;
  /// If this has data, the filter merges its results with this image's samples.
  Plane other{};

  [[nodiscard]] CUGRAB_HOST_DEVICE int margin() const { return round_up(radius_x * channels, 8); }
};

template <class Sample, class Filter>
class SeparableTile {
 public:
  /// A thread's chunk holds this many lines, and a group has this many rows.
  static constexpr int lines = Filter::paired ? 8 : 4;
  static constexpr int rows = separable_groups * lines;

  __device__ __forceinline__ SeparableTile(const Planes& planes, const SeparableShape& shape,
                                           int width, Chunk* shared)
      : planes_(planes),
        shape_(shape),
        shared_(shared),
        left_(static_cast<int>(blockIdx.x) * width),
        top_(planes.band_top + static_cast<int>(blockIdx.y) * rows),
        total_(planes.in.width * shape.channels),
        width_(min(width, total_ - left_)),
        height_(min(rows, planes.band_end() - top_)) {}

  __device__ __forceinline__ void filter_down(const Filter& filter) const {
    const int2 place = place_among<lines>();
    const int column = place.x * lines;
    const int row = place.y * slide_results;
    const int x = left_ - shape_.margin() + column;
    if (x < 0 || x >= min(total_, left_ + width_ + shape_.margin()) || row >= height_) return;

    Chunk results[slide_results];
    Plane strip = planes_.in;
    strip.data += x * size;
    const auto slide = [&](bool is_whole) {
      const auto load = [&](int j) {
        const int y = saturate(top_ + row - shape_.radius_y + j, strip.height - 1);
        return spread(filter, load_samples<Sample, lines>(strip.row(y), 0, total_ - x, is_whole));
      };
      filter.slide(shape_.radius_y, load, results);
    };
    is_whole_run<Sample, lines>(planes_.in, x, total_) ? slide(true) : slide(false);
#pragma unroll
    for (int line = 0; line < lines; ++line) {
#pragma unroll
      for (int first = 0; first < slide_results; first += lines) {
        between_passes(column + line, (row + first) / lines) = transposed(results + first, line);
      }
    }
  }

  /// Every thread must call this. The results replace those of the first pass.
  __device__ __forceinline__ void filter_across(const Filter& filter) const {
    const int step = shape_.channels;
    const int group = static_cast<int>(threadIdx.x % separable_groups);
    const int place = static_cast<int>(threadIdx.x / separable_groups);
    const int channel = step == 1 ? 0 : place % 3;
    const int first = (place - channel) * slide_results + channel;
    const bool has_work = first < width_ && group * lines < height_;
    Chunk results[slide_results];
    if (has_work) {
      const int image_start = shape_.margin() - left_ + channel;
      const int start = left_ + first - channel - shape_.radius_x * step;
      // A thread's last results may lie beyond the image, and are then never stored.
      const auto load = [&](int j) {
        return between_passes(image_start + saturate(start + j * step, total_ - step), group);
      };
      filter.slide(shape_.radius_x, load, results);
    }
    __syncthreads();
    if (has_work) stage(filter, results, first, group);
  }

  __device__ __forceinline__ void store(const Filter& filter) const {
    const int2 place = place_among<Chunk::samples<Sample>>();
    const int at = place.x * chunk_bytes;
    if (at >= width_ * size) return;
#pragma unroll 1
    for (int row = place.y; row < height_; row += Chunk::samples<Sample>) {
      Chunk chunk = *reinterpret_cast<const Chunk*>(staged(row / lines, row % lines) + at);
      if (shape_.other.data != nullptr) {
        chunk = filter.merged(
            chunk, load_chunk_at(shape_.other.row(top_ + row), left_ * size + at, total_ * size));
      }
      store_chunk_at(planes_.out.row(top_ + row), left_ * size + at, total_ * size, chunk);
    }
  }

 private:
  static constexpr int size = sizeof(Sample);

  /// Returns the thread's column and row, if each thread takes that many samples of a tile's row.
  template <int samples>
  static __device__ __forceinline__ int2 place_among() {
    const unsigned row = blockDim.x == narrow_tile ? threadIdx.x / (narrow_tile / samples)
                                                   : threadIdx.x / (wide_tile / samples);
    return {static_cast<int>(threadIdx.x - row * (blockDim.x / samples)), static_cast<int>(row)};
  }

  /// Gives each sample of a run its own word, or its own half of a word.
  static __device__ __forceinline__ Chunk spread(const Filter& filter,
                                                 const SampleRun<Sample, lines>& run) {
    Chunk chunk;
#pragma unroll
    for (int w = 0; w < chunk_words; ++w) {
      const int byte = w * lines / chunk_words * size;
      const std::uint32_t word = filter.prepared(run.word[byte / 4]);
      constexpr unsigned one = size == 1 ? 0x4440 : 0x4410;
      constexpr unsigned two = size == 1 ? 0x4140 : 0x3210;
      constexpr unsigned next_of_bytes = Filter::paired ? 0x0101 : 0x0001;
      constexpr unsigned next = size == 1 ? next_of_bytes : 0x0011;
      chunk.word[w] = __byte_perm(word, 0, (Filter::paired ? two : one) + byte % 4 * next);
    }
    return chunk;
  }

  /// Returns one line's values from as many consecutive results as a chunk has lines.
  static __device__ __forceinline__ Chunk transposed(const Chunk* results, int line) {
    Chunk chunk;
#pragma unroll
    for (int w = 0; w < chunk_words; ++w) {
      if constexpr (Filter::paired) {
        chunk.word[w] =
            __byte_perm(results[2 * w].word[line / 2], results[2 * w + 1].word[line / 2],
                        line % 2 == 0 ? 0x5410 : 0x7632);
      } else {
        chunk.word[w] = results[w].word[line];
      }
    }
    return chunk;
  }

  /// The groups of a column are shuffled, so that neither pass has bank conflicts.
  __device__ __forceinline__ Chunk& between_passes(unsigned column, unsigned group) const {
    return shared_[column * separable_groups + (group ^ column / lines % separable_groups)];
  }

  /// Each group's rows start in another bank.
  __device__ __forceinline__ std::uint8_t* staged(int group, int line) const {
    return reinterpret_cast<std::uint8_t*>(shared_ + group * (size == 1 ? 2 : 1)) +
           (group * lines + line) * (blockDim.x - chunk_bytes) * size;
  }

  __device__ __forceinline__ void stage(const Filter& filter, Chunk* results, int first,
                                        int group) const {
#pragma unroll
    for (int i = 0; i < slide_results; ++i) {
#pragma unroll
      for (std::uint32_t& word : results[i].word) word = filter.finished(word);
    }
    const auto byte_of = [](int line) { return Filter::paired ? line % 2 * 2 : 0; };
    const auto word_of = [&](int i, int line) {
      return results[i].word[line * chunk_words / lines];
    };
    if (shape_.channels > 1) {
#pragma unroll
      for (int n = 0; n < lines * slide_results; ++n) {
        const int line = n / slide_results;
        const int i = n % slide_results;
        reinterpret_cast<Sample*>(staged(group, line))[first + 3 * i] =
            static_cast<Sample>(word_of(i, line) >> 8 * byte_of(line));
      }
      return;
    }
#pragma unroll
    for (int line = 0; line < lines; ++line) {
      const auto two = [&](int i) {
        return __byte_perm(word_of(i, line), word_of(i + 1, line),
                           (size == 1 ? 0x4040 : 0x5410) + 0x1111 * byte_of(line));
      };
      SampleRun<Sample, slide_results> run;
#pragma unroll
      for (int w = 0; w < 2 * size; ++w) {
        run.word[w] =
            size == 1 ? __byte_perm(two(4 * w % 8), two((4 * w + 2) % 8), 0x5410) : two(2 * w);
      }
      *reinterpret_cast<decltype(run)*>(staged(group, line) + first * size) = run;
    }
  }

  const Planes& planes_;
  const SeparableShape& shape_;
  Chunk* shared_;
  int left_;
  int top_;
  int total_;
  int width_;
  int height_;
};

template <class Sample, class Filter>
__global__ void __launch_bounds__(wide_tile, 2)
    separable_kernel(const Planes planes, const SeparableShape shape, const Filter filter,
                     int width) {
  const SeparableTile<Sample, Filter> tile(planes, shape, width, dynamic_shared<Chunk>());
  tile.filter_down(filter);
  __syncthreads();
  tile.filter_across(filter);
  __syncthreads();
  tile.store(filter);
}

template <class Sample, class Filter>
void launch_separable(const Job& job, const SeparableShape& shape, const Filter& filter) {
  // A tile's results are whole chunks of whole pixels.
  const int step = chunk_bytes * shape.channels;
  const auto widest_in = [&](int columns) {
    return (columns - larger(2 * shape.margin(), chunk_bytes)) / step * step;
  };
  // More of the narrow tiles fit on a multiprocessor, which pays unless their margins are wide.
  const int columns = widest_in(narrow_tile) >= narrow_tile * 7 / 8 ? narrow_tile : wide_tile;
  const int widest = widest_in(columns);
  const int total = job.in.width * shape.channels;
  const int width = round_up(divide_up(total, divide_up(total, widest)), step);
  const dim3 grid(divide_up(total, width),
                  divide_up(job.band_rows(), SeparableTile<Sample, Filter>::rows));
  launch(separable_kernel<Sample, Filter>, job, grid,
         BlockShape{dim3(columns), static_cast<unsigned>(columns * separable_groups * chunk_bytes)},
         static_cast<const Planes&>(job), shape, filter, width);
}

/// Applies `work` to each word of two chunks.
template <class Work>
__device__ __forceinline__ Chunk each_word(const Chunk& a, const Chunk& b, const Work& work) {
  return {{work(a.word[0], b.word[0]), work(a.word[1], b.word[1]), work(a.word[2], b.word[2]),
           work(a.word[3], b.word[3])}};
}

}  // namespace cugrab::detail
