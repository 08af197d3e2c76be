#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/graph.hpp"
#include "cugrab/internal/csv_rows.hpp"
#include "cugrab/internal/output_name.hpp"

namespace cugrab::detail {

/// Returns whether a file of this name gets the output as lines of text. An empty `output` leaves
/// the choice open. Standard output gets lines if it has no image, tensor or prediction to take.
[[nodiscard]] bool is_table(const OutputName& name, std::string_view output, const Graph& graph);

/// Writes statistics, blobs and models' results, as a line of JSON for each frame or as CSV. Use it
/// on one thread at a time, unless the name is numbered.
class TableWriter {
 public:
  /// An empty `output` means all that the graph measures. Throws `InputError` if the file cannot
  /// hold that.
  TableWriter(OutputName name, std::string_view output, const Graph& graph);

  [[nodiscard]] const std::vector<Graph::Output>& outputs() const noexcept { return outputs_; }

  /// Throws `InputError` if the file cannot be created.
  void require_writable() const;
  /// Keeps the rows that the file already has. The first `write` then throws `InputError` if they
  /// have other columns.
  void keep_existing_rows() noexcept { keeps_rows_ = true; }
  /// Returns false if it writes to a pipe whose reader has gone.
  [[nodiscard]] bool write(const FrameLabel& frame, const Results& results);
  /// Throws `InputError` if the name needs more than the frame's number.
  [[nodiscard]] bool write(std::uint64_t frame, const Results& results);

 private:
  [[nodiscard]] std::string text_for(std::uint64_t frame, const Results& results);
  void open_at_end(std::string& first_text);

  OutputName name_;
  std::vector<Graph::Output> outputs_;
  std::optional<CsvRows> csv_;
  bool has_header_ = false;
  bool keeps_rows_ = false;
  bool uses_windows_line_ends_ = false;
  std::ofstream file_;
};

}  // namespace cugrab::detail
