#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cells.hpp"
#include "measure.hpp"

namespace cugrab::app::benchmarks {

/// What was measured of one cell. A cell that has failed may lack any of its figures.
struct CellResult {
  Cell cell;
  std::optional<Figure> own{};
  std::optional<Figure> library{};
  std::optional<Figure> copy{};
  std::string failure{};
};

/// Names the library that a grid is compared with, and limits the ratios to its times.
struct LibraryGoal {
  const char* library;
  double worst;
  double geometric_mean;
};

/// Fills a table with the cells' figures, failures, listing and goals. A cell that has failed
/// counts towards no goal.
void report_cells(const std::vector<CellResult>& results, const LibraryGoal& goal, Table& table);

}  // namespace cugrab::app::benchmarks
