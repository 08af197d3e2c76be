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
  Sink(Graph::Output output, OutputName file)
      : output_(std::move(output)), writer_(std::move(file), output_.kind) {}

  [[nodiscard]] const std::string& output() const noexcept { return output_.name; }
  [[nodiscard]] const OutputName& file() const noexcept { return writer_.name(); }
  /// Whether it takes a detector's boxes as outlines on the picture.
  [[nodiscard]] bool draws() const {
    return output_.kind == OutputKind::boxes && !writer_.is_text();
  }

  /// Adds what the output needs on its way to the file.
  void extend(Graph& graph);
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
  [[nodiscard]] bool takes_every_frame() const { return file().is_numbered() || writer_.appends(); }
  [[nodiscard]] Result make_result(const Pipeline& pipeline) const;
  void trade(Results& results, Result& free) const;

  Graph::Output output_;
  std::string picture_;  ///< The output that it draws on.
  ResultWriter writer_;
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
