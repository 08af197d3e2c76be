#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/graph.hpp"

namespace cugrab::detail {

/// Formats results as CSV. A frame gives a row for each of its blobs or boxes, and each row repeats
/// the frame's statistics. If there are statistics, every frame gives at least one row.
class CsvRows {
 public:
  /// Throws `InputError` if the outputs do not fit into one table.
  explicit CsvRows(const std::vector<Graph::Output>& outputs);

  /// Returns the header, and chooses the columns. Statistics have columns for red, green and blue
  /// only if these results are in colour.
  [[nodiscard]] std::string start(const Results& results);
  [[nodiscard]] std::string rows(std::uint64_t frame, const Results& results);

 private:
  struct StatsColumns {
    std::string output;
    bool has_channels = false;
  };

  [[nodiscard]] std::string stats_cells(const Results& results);

  std::vector<StatsColumns> stats_;
  std::optional<Graph::Output> list_;  ///< These are the blobs or the boxes.
  std::size_t object_columns_ = 0;     ///< These columns hold what a model gives besides its boxes.
  bool has_warned_ = false;
};

}  // namespace cugrab::detail
