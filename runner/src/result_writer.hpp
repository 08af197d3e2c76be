#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cugrab/internal/output_name.hpp"
#include "cugrab/internal/table_writer.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab::detail {

/// Writes results in the form that the file's name asks for.
class ResultWriter {
 public:
  /// Adds to the graph the stages that the output needs on its way to the file. An empty `output`
  /// means all measurements for a table, and otherwise the only output that can be saved. Throws
  /// `InputError` if the file cannot take it. `is_selective` says that only some frames will be
  /// saved.
  ResultWriter(OutputName name, const std::string& output, Graph& graph, bool is_selective);

  [[nodiscard]] bool is_table() const noexcept { return table_.has_value(); }
  /// The name is empty for a table.
  [[nodiscard]] const std::string& output() const noexcept { return output_.name; }
  /// Returns whether all results go to one place, in order. If not, several threads may write at
  /// once.
  [[nodiscard]] bool appends() const {
    return name_.is_standard_output() || (is_table() && !name_.is_numbered());
  }
  [[nodiscard]] bool takes_every_frame() const { return name_.is_numbered() || appends(); }

  /// Throws `InputError` if the file cannot hold what the pipeline makes.
  void require_writable(const Pipeline& pipeline) const;
  /// Returns false if it writes to a pipe whose reader has gone.
  [[nodiscard]] bool write(std::uint64_t number, Results& results);

 private:
  /// Returns whether the writer draws boxes or blobs as outlines on a picture.
  [[nodiscard]] bool draws() const {
    return output_.kind == OutputKind::boxes || output_.kind == OutputKind::arrays;
  }
  void extend(Graph& graph, bool downloads);
  void write_file(const std::string& path, Results& results) const;

  OutputName name_;
  std::optional<TableWriter> table_;
  Graph::Output output_{};
  std::string picture_;  ///< The outlines are drawn on this output, which no other sink knows.
};

}  // namespace cugrab::detail
