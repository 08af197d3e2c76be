#include "cugrab/internal/table_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/existing_output.hpp"
#include "cugrab/internal/output_file.hpp"
#include "cugrab/internal/result_json.hpp"
#include "cugrab/internal/stream_output.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/write_log.hpp"
#include "existing_table.hpp"

namespace cugrab::detail {
namespace {

using Json = nlohmann::ordered_json;

bool is_measurement(OutputKind kind) {
  return kind != OutputKind::image && kind != OutputKind::tensor;
}

std::vector<Graph::Output> outputs_for_table(const OutputName& name, std::string_view wanted,
                                             const Graph& graph) {
  std::vector<Graph::Output> chosen;
  std::vector<std::string> names;
  for (const Graph::Output& output : graph.outputs()) {
    if (!is_measurement(output.kind)) continue;
    names.push_back(output.name);
    if (wanted.empty() || output.name == wanted) chosen.push_back(output);
  }
  if (!chosen.empty()) return chosen;
  throw InputError(fmt::format(
      "'{}' takes the results of stats, blobs, detect or infer, and {}. {}", name.text(),
      wanted.empty() ? "the pipeline has none" : fmt::format("'{}' is none", abridged(wanted)),
      names.empty() ? "Add one of these stages, or write an image." : advice(wanted, names)));
}

/// Returns the keys that an output adds to a line. The first key names the output's kind.
Json line_fields(const Graph::Output& output, const Results& results) {
  switch (output.kind) {
    case OutputKind::stats: return {{"stats", stats_json(results.stats(output.name))}};
    case OutputKind::boxes: return {{"boxes", boxes_json(results.objects(output.name))}};
    case OutputKind::arrays: return blob_list_json(results.blobs(output.name));
    default: return {{"outputs", prediction_json(results.prediction(output.name))}};
  }
}

/// The first output of each kind has the kind's own key. If there are several of a kind, they are
/// also listed by name.
std::string json_line(std::uint64_t frame, const std::vector<Graph::Output>& outputs,
                      const Results& results) {
  Json line{{"frame", frame}};
  for (const Graph::Output& output : outputs) {
    Json fields = line_fields(output, results);
    const std::string key = fields.begin().key();
    if (!line.contains(key)) line.update(fields);
    const auto is_alike = [&](const Graph::Output& other) { return other.kind == output.kind; };
    if (std::count_if(outputs.begin(), outputs.end(), is_alike) == 1) continue;
    line[key + "_by_name"][output.name] = std::move(fields.size() == 1 ? fields.front() : fields);
  }
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string with_windows_line_ends(std::string_view lines) {
  std::string text;
  for (const char letter : lines) {
    if (letter == '\n') text += '\r';
    text += letter;
  }
  return text;
}

}  // namespace

bool is_table(const OutputName& name, std::string_view output, const Graph& graph) {
  if (!name.is_standard_output()) return name.has_extension(".jsonl") || name.has_extension(".csv");
  const std::vector<Graph::Output> outputs = graph.outputs();
  return std::all_of(outputs.begin(), outputs.end(), [&](const Graph::Output& each) {
    const bool has_bytes = !is_measurement(each.kind) || each.kind == OutputKind::prediction;
    return !has_bytes || (!output.empty() && each.name != output);
  });
}

TableWriter::TableWriter(OutputName name, std::string_view output, const Graph& graph)
    : name_(std::move(name)), outputs_(outputs_for_table(name_, output, graph)) {
  if (name_.has_extension(".csv")) {
    csv_.emplace(outputs_);
  } else if (!name_.has_extension(".jsonl") && !name_.is_standard_output()) {
    throw InputError(
        fmt::format("'{}' names no table. End the name with .jsonl or .csv.", name_.text()));
  }
}

void TableWriter::require_writable() const {
  if (!name_.is_standard_output()) OutputFile::require_creatable(name_.path(0));
}

std::string TableWriter::text_for(std::uint64_t frame, const Results& results) {
  if (!csv_) return json_line(frame, outputs_, results);
  if (name_.is_numbered()) {
    CsvRows own = *csv_;
    const std::string header = own.start(results);
    return header + own.rows(frame, results);
  }
  std::string text = has_header_ ? "" : csv_->start(results);
  text += csv_->rows(frame, results);
  has_header_ = true;
  return text;
}

/// Fits the run's first text to what the file already holds.
void TableWriter::open_at_end(std::string& first_text) {
  const std::string path = name_.path(0);
  ExistingTable existing(name_);
  if (existing.is_empty()) return;
  if (csv_) {
    const std::string header = existing.first_line() + '\n';
    if (!starts_with(first_text, header)) {
      throw InputError(fmt::format(
          "cannot continue '{}', which has other columns. Move it away, or write to another file.",
          path));
    }
    first_text.erase(0, header.size());
  }
  uses_windows_line_ends_ = existing.has_windows_line_ends();
  if (!existing.ends_in_whole_line()) {
    write_log(LogLevel::warning,
              fmt::format("'{}' ends in an unfinished line. The new rows start below it.", path));
    first_text.insert(0, 1, '\n');
  }
  file_.open(path, std::ios::app | std::ios::ate);
  if (!file_) throw_write_failure(path);
}

bool TableWriter::write(std::uint64_t frame, const Results& results) {
  if (name_.has_id_or_time()) {
    throw InputError(fmt::format(
        "this table knows no frame's id or time, so '{}' can number its files only with %d.",
        name_.text()));
  }
  return write(FrameLabel{frame}, results);
}

bool TableWriter::write(const FrameLabel& frame, const Results& results) {
  std::string text = text_for(frame.number, results);
  if (name_.is_standard_output()) return write_standard_output(text) && flush_standard_output();
  if (name_.is_numbered()) {
    const ClaimedPath path(name_, frame);
    OutputFile file(path.get());
    file.write(text);
    file.commit();
  } else {
    if (std::exchange(keeps_rows_, false)) open_at_end(text);
    if (uses_windows_line_ends_) text = with_windows_line_ends(text);
    append_lines(file_, name_.path(frame), text);
  }
  return true;
}

}  // namespace cugrab::detail
