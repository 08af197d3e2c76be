#pragma once

#include <cstddef>
#include <cstdint>

#include "blob_sums.hpp"
#include "pixel/plane.hpp"

// Blobs are labelled run by run, where a run is a stretch of non-zero pixels in one row. Runs that
// touch are joined in a union-find forest. A tree's root is its lowest run, which holds the blob's
// first pixel in reading order, so the result does not depend on the order of the joins.
namespace cugrab::detail {

struct alignas(4) Run {
  std::uint16_t start;
  std::uint16_t end;  ///< This is the first pixel after the run.
};

struct alignas(8) RunNode {
  unsigned parent;
  /// A root first adds up its blob's area here, and later holds the blob's place in the list.
  unsigned tally;
};

constexpr unsigned not_listed = ~0U;

/// The scratch memory of a search. Each row has room for the most runs that it can hold.
struct RunForest {
  int row_capacity;
  BlobSums* sums;  ///< The list has one entry for each blob up to the limit.
  RunNode* nodes;
  Run* runs;
  int* run_counts;
  int* blob_counts;  ///< Each row counts the blobs that start in it.
  int* total;

  RunForest(std::uint8_t* memory, int width, int height, int limit)
      : row_capacity(divide_up(width, 2)),
        sums(reinterpret_cast<BlobSums*>(memory)),
        nodes(reinterpret_cast<RunNode*>(sums + limit)),
        runs(reinterpret_cast<Run*>(nodes + std::ptrdiff_t{row_capacity} * height)),
        run_counts(reinterpret_cast<int*>(runs + std::ptrdiff_t{row_capacity} * height)),
        blob_counts(run_counts + height),
        total(blob_counts + height) {}

  static std::size_t bytes(int width, int height, int limit) {
    const std::size_t row = divide_up(width, 2) * (sizeof(RunNode) + sizeof(Run)) + 2 * sizeof(int);
    return limit * sizeof(BlobSums) + row * height + sizeof(int);
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE unsigned first_of(int y) const { return y * row_capacity; }
  [[nodiscard]] CUGRAB_HOST_DEVICE unsigned end_of(int y) const {
    return first_of(y) + run_counts[y];
  }

  /// Returns a run's root, and shortens the path to it. Other threads may be changing the forest,
  /// and a cache may hide that, but a parent is only ever replaced by another ancestor.
  [[nodiscard]] CUGRAB_HOST_DEVICE unsigned root_of(unsigned run) const {
    for (unsigned parent = nodes[run].parent; parent != run;) {
      const unsigned grandparent = nodes[parent].parent;
      if (grandparent != parent) nodes[run].parent = grandparent;
      run = parent;
      parent = grandparent;
    }
    return run;
  }

  CUGRAB_HOST_DEVICE void join(unsigned a, unsigned b) const {
    for (a = root_of(a), b = root_of(b); a != b;) {
      const unsigned later = a > b ? a : b;
      b = a > b ? b : a;
#ifdef __CUDA_ARCH__
      // If that run is no longer a root, the join goes on from its parent.
      a = atomicCAS(&nodes[later].parent, later, b);
      a = a == later ? b : root_of(a);
#else
      a = nodes[later].parent = b;
#endif
    }
  }
};

/// What a search looks for, and where it reports it.
struct BlobSearch {
  /// Runs of neighbouring rows touch if they overlap after growing by this many pixels.
  int reach;
  unsigned min_area;
  unsigned max_area;
  BlobReport report;

  [[nodiscard]] CUGRAB_HOST_DEVICE bool accepts(unsigned area) const {
    return area >= min_area && area <= max_area;
  }
};

}  // namespace cugrab::detail
