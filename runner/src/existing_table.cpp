#include "existing_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <string_view>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr std::string_view json_row_start = R"({"frame":)";

/// Removes what another program may have added to a line when it saved the table. UTF-16 is not
/// decoded, because new rows in UTF-8 could not follow it.
std::string plain_line(std::string_view saved, bool is_csv) {
  std::string line(without_byte_order_marks(saved));
  if (ends_with(line, "\r")) line.pop_back();
  if (is_csv) line.erase(std::remove(line.begin(), line.end(), '"'), line.end());
  return line;
}

/// Returns the number between a row's prefix and its first comma. A row that was cut has none.
std::optional<std::uint64_t> frame_of_row(std::string_view row, std::string_view prefix) {
  if (!starts_with(row, prefix)) return std::nullopt;
  std::int64_t frame = 0;
  const char* end = row.data() + row.size();
  const auto [stop, error] = std::from_chars(row.data() + prefix.size(), end, frame);
  if (error != std::errc{} || frame < 0 || stop == end || *stop != ',') return std::nullopt;
  return frame;
}

}  // namespace

ExistingTable::ExistingTable(const OutputName& name)
    : path_(name.path(0)), is_csv_(name.has_extension(".csv")) {
  std::error_code no_file;
  const std::uintmax_t size = std::filesystem::file_size(path_, no_file);
  if (no_file || size == 0) return;
  size_ = size;
  file_.open(path_);
  std::string start(std::min<std::uintmax_t>(size_, 1U << 20U), '\0');
  file_.read(start.data(), static_cast<std::streamsize>(start.size()));
  start.resize(std::min(start.find('\n'), start.size()));
  has_windows_line_ends_ = ends_with(start, "\r");
  first_line_ = plain_line(start, is_csv_);
  const std::string_view opening = is_csv_ ? "frame," : json_row_start;
  const bool is_cut_opening = start.size() == size_ && starts_with(opening, first_line_);
  if (starts_with(first_line_, opening) || is_cut_opening) return;
  throw InputError(fmt::format(
      "cannot continue '{}', which does not read as one of cugrab's tables. Move it away, or write "
      "to another file.",
      path_));
}

bool ExistingTable::ends_in_whole_line() {
  file_.clear();
  return file_.seekg(-1, std::ios::end).get() == '\n';
}

std::uint64_t ExistingTable::next_frame() {
  const std::string_view prefix = is_csv_ ? "" : json_row_start;
  std::string row;
  // A table may have grown for months, so only its end is read.
  for (std::uintmax_t tail = 65536;; tail *= 4) {
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(size_ - std::min(size_, tail)));
    if (tail < size_) std::getline(file_, row);
    std::uint64_t next = 0;
    bool has_rows = false;
    while (std::getline(file_, row)) {
      row = plain_line(row, is_csv_);
      if (const auto frame = frame_of_row(row, prefix)) next = std::max(next, *frame + 1);
      const bool is_header = is_csv_ && row == first_line_;
      has_rows = has_rows || (!is_header && row.find(',') != std::string::npos);
    }
    if (next > 0 || (tail >= size_ && !has_rows)) return next;
    if (!has_rows) continue;
    throw InputError(
        fmt::format("cannot continue '{}', whose last rows start with no whole frame number. Move "
                    "it away, or write to another file.",
                    path_));
  }
}

}  // namespace cugrab::detail
