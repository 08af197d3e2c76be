#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "commands.hpp"
#include "cugrab/pipeline.hpp"
#include "output_name.hpp"
#include "save_queue.hpp"

namespace cugrab::app {

/// One `--output`: where one of a pipeline's outputs goes.
class Sink : detail::Immovable {
 public:
  Sink(std::string output, OutputName file) : output_(std::move(output)), file_(std::move(file)) {}

  [[nodiscard]] const std::string& output() const noexcept { return output_; }
  [[nodiscard]] const OutputName& file() const noexcept { return file_; }

  /// Adds what the output needs on its way to the file.
  void extend(Graph& graph, OutputKind kind) const;
  /// Throws `InputError` if the file cannot hold what the pipeline makes.
  void require_writable(const Pipeline& pipeline) const;
  void allocate(const Pipeline& pipeline);

  /// Trades its output for memory that is free. If the queue has none, it either waits or counts
  /// the frame as unsaved.
  void take(Results& results, std::uint64_t number, bool wait);
  /// Writes whatever is still to be written.
  void finish();

  [[nodiscard]] bool is_broken() { return queue_ && queue_->is_broken(); }
  [[nodiscard]] bool reader_has_gone() { return queue_ && queue_->reader_has_gone(); }
  [[nodiscard]] std::uint64_t saved() { return queue_ ? queue_->saved() : saved_; }
  [[nodiscard]] std::uint64_t unsaved() { return queue_ ? queue_->unsaved() : unsaved_; }

 private:
  [[nodiscard]] bool takes_every_frame() const {
    return file_.is_numbered() || file_.is_standard_output();
  }
  [[nodiscard]] const OutputInfo& info(const Pipeline& pipeline) const;

  std::string output_;
  OutputName file_;
  std::optional<SaveQueue> queue_;
  std::optional<Result> last_;
  bool has_last_ = false;
  std::uint64_t saved_ = 0;
  std::uint64_t unsaved_ = 0;
};

/// One camera's. Throws `InputError` for an output that is unknown, unclear or would be mixed up.
[[nodiscard]] std::deque<Sink> make_sinks(const GrabOptions& options, const Graph& graph,
                                          std::size_t camera);

}  // namespace cugrab::app
