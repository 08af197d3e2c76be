#pragma once

#include <cstdint>
#include <fstream>
#include <string>

#include "cugrab/internal/output_name.hpp"

namespace cugrab::detail {

/// Reads the .csv or .jsonl file that a run is to continue. A spreadsheet or an editor may have
/// saved it since, with a byte-order mark, Windows' line ends, or quotes around CSV cells.
class ExistingTable {
 public:
  /// A missing file counts as empty. Throws `InputError` if the file holds something else.
  explicit ExistingTable(const OutputName& name);

  [[nodiscard]] bool is_empty() const noexcept { return size_ == 0; }
  /// The line is as cugrab would write it, but has no line end.
  [[nodiscard]] const std::string& first_line() const noexcept { return first_line_; }
  [[nodiscard]] bool has_windows_line_ends() const noexcept { return has_windows_line_ends_; }

  [[nodiscard]] bool ends_in_whole_line();
  /// Returns the number that follows the highest in the last rows. Throws `InputError` if
  /// there are rows without any number, since counting from 0 would repeat their numbers.
  [[nodiscard]] std::uint64_t next_frame();

 private:
  std::string path_;
  std::ifstream file_;
  std::uintmax_t size_ = 0;
  bool is_csv_;
  std::string first_line_;
  bool has_windows_line_ends_ = false;
};

}  // namespace cugrab::detail
