#include "cugrab/internal/sink_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "file_sink_state.hpp"

namespace cugrab::detail {
namespace {

void require_separate(const FileSinkState& a, const FileSinkState& b) {
  // The conversion that one file needs would change what the other file gets. A video that
  // is added later converts for itself.
  const bool shares_output =
      !a.writer->is_table() && !a.writer->is_video() && a.writer->output() == b.writer->output();
  if (shares_output && b.writer->is_video()) {
    throw InputError(
        fmt::format("add the sink for '{}' before the sink for the video '{}', which "
                    "reduces their output to 8 bits.",
                    a.name.text(), b.name.text()));
  }
  if (shares_output) {
    throw InputError(
        fmt::format("the output '{}' is named twice. Branch the pipeline, as in "
                    "'sobel | {{a: none; b: none}}', to save it twice.",
                    a.writer->output()));
  }
  const auto first_path = [](const OutputName& name) {
    return std::filesystem::absolute(name.path(0)).lexically_normal();
  };
  if (first_path(a.name) == first_path(b.name)) {
    throw InputError(
        fmt::format("two outputs would go to '{}'. Give each its own.", a.name.text()));
  }
}

}  // namespace

void SinkList::add(std::shared_ptr<ResultSink> sink, Graph& graph, bool is_selective) {
  const auto* file = dynamic_cast<const FileSink*>(sink.get());
  if (file != nullptr) {
    FileSinkState& state = Internals::state(*file);
    state.is_selective = is_selective;
    for (const FileSink* other : files_) {
      state.saved_by_others.push_back(Internals::state(*other).writer->output());
    }
  }
  Graph extended = graph;
  sink->extend(extended);
  if (file != nullptr) {
    for (const FileSink* other : files_) {
      require_separate(Internals::state(*file), Internals::state(*other));
    }
  }
  sinks_.push_back({std::move(sink)});
  graph = std::move(extended);
  const std::lock_guard lock(files_mutex_);
  if (file != nullptr) files_.push_back(file);
}

void SinkList::prepare(const Camera& camera, const Pipeline& pipeline) {
  for (const Entry& entry : sinks_) entry.sink->prepare(camera, pipeline);
}

void SinkList::deliver(const Frame& frame, const ResultLease& results, bool is_selected) {
  for (const FileSink* file : files_) Internals::state(*file).is_selected = is_selected;
  FirstFailure failure;
  for (Entry& entry : sinks_) {
    if (entry.has_failed) continue;
    entry.has_failed = !failure.attempt([&] { entry.sink->take(frame, results); });
  }
  failure.rethrow_if_failed();
}

void SinkList::finish() {
  FirstFailure failure;
  for (const Entry& entry : sinks_) failure.attempt([&] { entry.sink->finish(); });
  failure.rethrow_if_failed();
}

std::size_t SinkList::most_held() const {
  std::size_t count = 0;
  for (const FileSink* file : files_) count += Internals::state(*file).most_held;
  return count;
}

bool SinkList::has_broken_file() const {
  return std::any_of(files_.begin(), files_.end(), [](const FileSink* file) {
    return Internals::state(*file).queue.report().status != FileReport::Status::ok;
  });
}

std::vector<FileReport> SinkList::file_reports() {
  const std::lock_guard lock(files_mutex_);
  std::vector<FileReport> reports;
  reports.reserve(files_.size());
  for (const FileSink* file : files_) reports.push_back(file->report());
  return reports;
}

}  // namespace cugrab::detail
