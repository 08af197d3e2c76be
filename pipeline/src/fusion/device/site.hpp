#pragma once

namespace cugrab::detail {

/// What a fused kernel is told about a stage, beside its arithmetic.
struct Site {
  const void* table;
  // Of its input.
  int width;
  int height;
  // Where a crop starts.
  int x;
  int y;
};

constexpr int max_fused_threads = 256;

/// A tile's rows are a warp's pixels and this many more.
constexpr int tile_margins = 16;

}  // namespace cugrab::detail
