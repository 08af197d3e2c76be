#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cell_call.hpp"
#include "cugrab/graph.hpp"
#include "cugrab/results.hpp"

namespace cugrab::app::benchmarks {

/// A cell may take at most `limit` times as long as a device copy that moves as many bytes. Cells
/// whose goals have the same `name` share a row of the report.
struct CopyGoal {
  const char* name = nullptr;
  double limit = 0;
};

/// A cell is one case of the benchmark: a stage with fixed options, timed on one pixel format.
struct Cell {
  std::string name;
  std::string stage;  ///< The text may hold the placeholders of `StageFiles`.
  PixelFormat format;
  Work work = Work::other;
  int option = 0;
  bool is_ellipse = false;
  CopyGoal copy_goal{};
};

/// Returns whether the regular expression in $CUGRAB_BENCH_CELLS, if there is one, is found in a
/// cell's name. Throws `InputError` for a malformed expression.
[[nodiscard]] bool is_selected(const std::string& name);

/// Returns the selected cells for images of 4096x3000. Throws `InputError` if there is none.
[[nodiscard]] std::vector<Cell> selected_cells();

/// Returns the graph of a cell, from its stage's text without placeholders. It has one output.
[[nodiscard]] Graph graph_of(const Cell& cell, const std::string& text);

/// Describes a cell's work for a baseline, and leaves the addresses and the stream empty.
[[nodiscard]] CellCall describe_call(const Cell& cell, Size size, const OutputInfo& output);

/// Returns the bytes that a cell must read and write.
[[nodiscard]] std::size_t bytes_moved(const Cell& cell, Size size, const OutputInfo& output);

}  // namespace cugrab::app::benchmarks
