#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "cugrab/file_sink.hpp"

namespace cugrab::detail {

/// Holds a runner's sinks, and passes each call on to all of them. Only `file_reports` may be
/// called from another thread.
class SinkList {
 public:
  /// Lets the sink extend the graph. If that throws, the graph stays as it was. `is_selective` says
  /// that not every frame will be selected.
  void add(std::shared_ptr<ResultSink> sink, Graph& graph, bool is_selective);
  [[nodiscard]] bool empty() const noexcept { return sinks_.empty(); }

  void prepare(const Camera& camera, const Pipeline& pipeline);
  /// A sink that throws gets no further frames, but the other sinks still get this frame. Of the
  /// file sinks, only tables save a frame that is not selected.
  void deliver(const Frame& frame, const ResultLease& results, bool is_selected);
  /// Finishes every sink, and then throws the first failure.
  void finish();

  /// Returns how many results the file sinks can hold together.
  [[nodiscard]] std::size_t most_held() const;
  /// Returns whether a file sink can save nothing more.
  [[nodiscard]] bool has_broken_file() const;
  [[nodiscard]] std::vector<FileReport> file_reports();

 private:
  struct Entry {
    std::shared_ptr<ResultSink> sink;
    bool has_failed = false;
  };

  std::vector<Entry> sinks_;
  std::mutex files_mutex_;
  std::vector<const FileSink*> files_;
};

}  // namespace cugrab::detail
