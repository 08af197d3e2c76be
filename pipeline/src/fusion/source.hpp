#pragma once

#include <string>

#include "plan/step.hpp"

namespace cugrab::detail {

/// A fused kernel's text, made only of cugrab's own names and of whole numbers. Its arguments are
/// the two planes, the passes, and for each stage a `Site` and, if it has any, its constants.
struct KernelSource {
  std::string name;
  std::string text;
  Size patch;  ///< What a thread makes in a pass.
  /// Of the tile that a block keeps in shared memory; 0 without one.
  int tile_radius = 0;
  int tile_sample_bytes = 0;
  /// Whether each block starts by filling a table, which more passes make up for.
  bool has_table = false;
};

[[nodiscard]] bool has_constants(const Fusion& fusion);
[[nodiscard]] KernelSource generate(const Flow& flow, const Step& step);

}  // namespace cugrab::detail
