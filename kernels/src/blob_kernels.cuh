#pragma once

#include "blob_runs.hpp"
#include "launch.hpp"
#include "pixel/warp_rows.cuh"

// In most of these passes, a warp takes one row. Only the first pass reads the image. The others
// take time in proportion to the number of runs, and no run does more than one join.
namespace cugrab::detail {

constexpr int blob_warps = 4;

__device__ __forceinline__ int row_of_warp() {
  return static_cast<int>(blockIdx.x * blob_warps + threadIdx.x / warp_lanes);
}

/// Returns a bit for each sample of the chunk, which is set if the sample is not zero.
template <class Sample>
__device__ __forceinline__ unsigned non_zero_bits(const Chunk& chunk) {
  constexpr unsigned low_bits = sizeof(Sample) == 1 ? 0x7F7F7F7F : 0x7FFF7FFF;
  constexpr int per_word = 4 / sizeof(Sample);
  unsigned bits = 0;
#pragma unroll
  for (int w = 0; w < chunk_words; ++w) {
    const unsigned top_bits = (((chunk.word[w] & low_bits) + low_bits) | chunk.word[w]) & ~low_bits;
    // The product has each sample's top bit side by side, at the top of the word.
    const unsigned gathered = top_bits * (sizeof(Sample) == 1 ? 0x00204081U : 0x00008001U);
    bits |= gathered >> (32 - per_word) << w * per_word;
  }
  return bits;
}

/// Returns the sum of `value` over the lanes up to and including this lane.
__device__ __forceinline__ int sum_up_to_lane(int value) {
#pragma unroll
  for (int step = 1; step < warp_lanes; step *= 2) {
    const int lower = __shfl_up_sync(~0U, value, step);
    if (lane() >= step) value += lower;
  }
  return value;
}

__device__ __forceinline__ int of_last_lane(int value) {
  return __shfl_sync(~0U, value, warp_lanes - 1);
}

/// Lists the places where a row changes between zero and non-zero. Each pair of them is a run.
template <class Sample>
__global__ void find_runs(const Plane in, const RunForest forest) {
  constexpr int samples = Chunk::samples<Sample>;
  constexpr int stretch = warp_lanes * samples;
  constexpr int loads = 4;
  const int y = row_of_warp();
  if (y >= in.height) return;
  const std::uint8_t* row = in.row(y);
  auto* changes = reinterpret_cast<std::uint16_t*>(forest.runs + forest.first_of(y));
  int count = 0;
  for (int left = 0; left < in.width; left += loads * stretch) {
    Chunk chunks[loads] = {};
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int x = left + i * stretch + lane() * samples;
      if (x + samples <= in.width && misalignment(row) == 0) {
        chunks[i] = load_aligned(row + x * sizeof(Sample));
      } else if (x < in.width) {
        chunks[i] = load_ragged(row, x * sizeof(Sample), in.width * sizeof(Sample));
      }
    }
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int x = left + i * stretch + lane() * samples;
      const unsigned in_row = (1U << clamp(in.width - x, 0, samples)) - 1;
      const unsigned bits = non_zero_bits<Sample>(chunks[i]);
      const unsigned before = __shfl_up_sync(~0U, bits >> (samples - 1), 1);
      unsigned changed = (bits ^ (bits << 1 | (lane() == 0 ? count % 2 : before))) & in_row;
      if (!__any_sync(~0U, changed != 0)) continue;
      const int through = count + sum_up_to_lane(__popc(changed));
      for (int at = through - __popc(changed); changed != 0; changed &= changed - 1) {
        changes[at++] = static_cast<std::uint16_t>(x + __ffs(static_cast<int>(changed)) - 1);
      }
      count = of_last_lane(through);
    }
  }
  const int runs = divide_up(count, 2);
  for (int i = lane(); i < runs; i += warp_lanes) {
    forest.nodes[forest.first_of(y) + i] = {forest.first_of(y) + i, 0};
  }
  if (lane() != 0) return;
  if (count % 2 != 0) changes[count] = static_cast<std::uint16_t>(in.width);
  forest.run_counts[y] = runs;
  if (y == 0) *forest.total = 0;
}

/// Returns the first run of row `y` that touches `run`, or `not_listed`.
__device__ __forceinline__ unsigned first_touching(const RunForest& forest, int y, Run run,
                                                   int reach) {
  const unsigned end = forest.end_of(y);
  unsigned low = forest.first_of(y);
  for (unsigned high = end; low < high;) {
    const unsigned middle = (low + high) / 2;
    if (forest.runs[middle].end + reach > run.start) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low < end && forest.runs[low].start < run.end + reach ? low : not_listed;
}

/// Makes the first run that a run touches above its parent.
static __global__ void link_upwards(const RunForest forest, int height, int reach) {
  const int y = row_of_warp();
  if (y == 0 || y >= height) return;
  for (unsigned i = forest.first_of(y) + lane(); i < forest.end_of(y); i += warp_lanes) {
    const unsigned above = first_touching(forest, y - 1, forest.runs[i], reach);
    if (above != not_listed) forest.nodes[i].parent = above;
  }
}

/// Replaces the parents of a row's runs by their grandparents until they are roots. All rows do so
/// at once and see one another's progress, which halves the height of the trees with each step.
__device__ __forceinline__ void jump_to_roots(const RunForest& forest, int y) {
  volatile RunNode* nodes = forest.nodes;
  for (unsigned i = forest.first_of(y) + lane(); i < forest.end_of(y); i += warp_lanes) {
    unsigned parent = nodes[i].parent;
    if (parent == i) continue;
    for (unsigned ancestor = nodes[parent].parent; ancestor != parent;
         ancestor = nodes[parent].parent) {
      parent = ancestor;
      nodes[i].parent = parent;
    }
  }
}

/// Joins each run to the run on its left if both touch one run below. With the links upwards, that
/// covers every contact, because contacts between two rows cannot cross.
static __global__ void join_sideways(const RunForest forest, int height, int reach) {
  const int y = row_of_warp();
  if (y < height) jump_to_roots(forest, y);
  if (y + 1 >= height) return;
  for (unsigned i = forest.first_of(y) + 1 + lane(); i < forest.end_of(y); i += warp_lanes) {
    const unsigned below = first_touching(forest, y + 1, forest.runs[i], reach);
    if (below != not_listed && forest.runs[below].start < forest.runs[i - 1].end + reach) {
      forest.join(i, i - 1);
    }
  }
}

constexpr int summing_warps = 16;

/// Adds up something about each run, for its blob. Additions to one address are slow, so a lane
/// takes a row and keeps its sum while its runs share a blob. At the end, lanes with the same blob
/// add their sums together. `Total` has `Sum`, `key(run)`, which is `not_listed` for a run that
/// does not count, `add(sum, run, y)`, `combined(sum, other)` and `store(key, sum)`.
template <class Total>
__global__ void __launch_bounds__(summing_warps* warp_lanes)
    add_up_runs(const RunForest forest, int height, const Total total) {
  const int y = static_cast<int>(blockIdx.x) * warp_lanes + lane();
  const unsigned end = y < height ? forest.end_of(y) : 0;
  unsigned key = not_listed;
  typename Total::Sum sum{};
  for (unsigned i = forest.first_of(y) + blockIdx.y * summing_warps + threadIdx.y; i < end;
       i += gridDim.y * summing_warps) {
    const Run run = forest.runs[i];
    const unsigned own = total.key(forest, i);
    if (own == not_listed) continue;
    if (own != key && key != not_listed) {
      total.store(forest, key, sum);
      sum = {};
    }
    key = own;
    total.add(sum, run, y);
  }
  // If the lanes have more blobs than this, few of them share one.
  constexpr int most_shared_blobs = 4;
#pragma unroll 1
  for (int turn = 0; turn < most_shared_blobs; ++turn) {
    const unsigned waiting = __ballot_sync(~0U, key != not_listed);
    if (waiting == 0) return;
    const unsigned chosen = __shfl_sync(~0U, key, __ffs(static_cast<int>(waiting)) - 1);
    auto shared = key == chosen ? sum : typename Total::Sum{};
#pragma unroll 1
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
      shared =
          total.combined(shared, [&](auto value) { return __shfl_xor_sync(~0U, value, step); });
    }
    if (lane() == 0) total.store(forest, chosen, shared);
    if (key == chosen) key = not_listed;
  }
  if (key != not_listed) total.store(forest, key, sum);
}

struct AreaTotal {
  using Sum = unsigned;

  static __device__ __forceinline__ unsigned key(const RunForest& forest, unsigned run) {
    const unsigned root = forest.root_of(run);
    if (root != run) forest.nodes[run].parent = root;
    return root;
  }
  static __device__ __forceinline__ void add(Sum& sum, Run run, int /*y*/) {
    sum += run.end - run.start;
  }
  template <class Other>
  static __device__ __forceinline__ Sum combined(Sum sum, const Other& other) {
    return sum + other(sum);
  }
  static __device__ __forceinline__ void store(const RunForest& forest, unsigned root, Sum sum) {
    atomicAdd(&forest.nodes[root].tally, sum);
  }
};

/// Marks the runs that are not the root of an accepted blob, and counts the others.
static __global__ void count_blobs(const RunForest forest, int height, const BlobSearch search) {
  const int y = row_of_warp();
  if (y >= height) return;
  int count = 0;
  for (unsigned i = forest.first_of(y) + lane(); i < forest.end_of(y); i += warp_lanes) {
    const RunNode node = forest.nodes[i];
    if (node.parent == i && search.accepts(node.tally)) {
      ++count;
    } else {
      forest.nodes[i].tally = not_listed;
    }
  }
  count = sum_up_to_lane(count);
  if (lane() != warp_lanes - 1) return;
  forest.blob_counts[y] = count;
  if (count > 0) atomicAdd(forest.total, count);
}

/// Gives each accepted root its place in the list.
static __global__ void number_blobs(const RunForest forest, int height, int limit) {
  const int y = row_of_warp();
  if (y >= height || forest.blob_counts[y] == 0) return;
  int earlier = 0;
  constexpr int loads = 16;
  for (int first = lane(); first < y; first += loads * warp_lanes) {
#pragma unroll
    for (int row = first; row < first + loads * warp_lanes; row += warp_lanes) {
      earlier += row < y ? __ldg(forest.blob_counts + row) : 0;
    }
  }
  earlier = of_last_lane(sum_up_to_lane(earlier));
  for (unsigned first = forest.first_of(y); first < forest.end_of(y); first += warp_lanes) {
    const unsigned i = first + lane();
    const bool is_blob = i < forest.end_of(y) && forest.nodes[i].tally != not_listed;
    const unsigned blobs = __ballot_sync(~0U, is_blob ? 1 : 0);
    const int place = earlier + __popc(blobs & ((1U << lane()) - 1));
    earlier += __popc(blobs);
    if (is_blob) forest.nodes[i].tally = place < limit ? place : not_listed;
    if (is_blob && place < limit) forest.sums[place] = {};
  }
}

struct MomentTotal {
  using Sum = BlobSums;

  static __device__ __forceinline__ unsigned key(const RunForest& forest, unsigned run) {
    return forest.nodes[forest.root_of(run)].tally;
  }
  static __device__ __forceinline__ void add(Sum& sum, Run run, int y) {
    sum.add_run(run.start, run.end, y);
  }
  template <class Other>
  static __device__ __forceinline__ Sum combined(const Sum& sum, const Other& other) {
    const auto plus = [&](auto own) { return own + other(own); };
    const auto lowest = [&](int own) { return min(own, other(own)); };
    const auto highest = [&](int own) { return max(own, other(own)); };
    return {plus(sum.area),     plus(sum.x),        plus(sum.y),      plus(sum.xx),
            plus(sum.xy),       plus(sum.yy),       lowest(sum.left), lowest(sum.top),
            highest(sum.right), highest(sum.bottom)};
  }
  static __device__ __forceinline__ void store(const RunForest& forest, unsigned place,
                                               const Sum& sum) {
    BlobSums& to = forest.sums[place];
    atomicAdd(&to.area, sum.area);
    atomicAdd(&to.x, sum.x);
    atomicAdd(&to.y, sum.y);
    atomicAdd(&to.xx, sum.xx);
    atomicAdd(&to.xy, sum.xy);
    atomicAdd(&to.yy, sum.yy);
    atomicMin(&to.left, sum.left);
    atomicMin(&to.top, sum.top);
    atomicMax(&to.right, sum.right);
    atomicMax(&to.bottom, sum.bottom);
  }
};

static __global__ void report_blobs(const RunForest forest, const BlobReport report,
                                    std::uint8_t* out) {
  const auto place = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (place < report.limit) report.write(out, place, *forest.total, forest.sums);
}

template <class Sample>
void launch_blob_search(const Job& job, const BlobSearch& search) {
  constexpr int threads = blob_warps * warp_lanes;
  const int height = job.in.height;
  const int limit = search.report.limit;
  const int blocks = divide_up(height, blob_warps);
  const RunForest forest(job.workspace, job.in.width, height, limit);
  launch(find_runs<Sample>, job, blocks, threads, job.in, forest);
  const auto add_up = [&](auto total) {
    constexpr int blocks_a_row = 4;
    launch(add_up_runs<decltype(total)>, job, dim3(divide_up(height, warp_lanes), blocks_a_row),
           dim3(warp_lanes, summing_warps), forest, height, total);
  };
  launch(link_upwards, job, blocks, threads, forest, height, search.reach);
  launch(join_sideways, job, blocks, threads, forest, height, search.reach);
  add_up(AreaTotal{});
  launch(count_blobs, job, blocks, threads, forest, height, search);
  launch(number_blobs, job, blocks, threads, forest, height, limit);
  add_up(MomentTotal{});
  launch(report_blobs, job, divide_up(limit, threads), threads, forest, search.report,
         job.out.data);
}

}  // namespace cugrab::detail
