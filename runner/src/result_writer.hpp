#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/file_sink.hpp"
#include "cugrab/internal/output_name.hpp"
#include "cugrab/internal/table_writer.hpp"
#include "cugrab/internal/video_output.hpp"
#include "cugrab/pipeline.hpp"
#include "cugrab/stack_writer.hpp"

namespace cugrab::detail {

/// Writes results in the form that the file's name asks for.
class ResultWriter {
 public:
  /// Adds to the graph the stages that the output needs on its way to the file. An empty `output`
  /// means all measurements for a table, and otherwise the only output that can be saved. Throws
  /// `InputError` if the file cannot take it. `is_selective` says that only some frames will be
  /// saved. A video leaves an output alone if it is among `saved_by_others`.
  ResultWriter(OutputName name, const std::string& output, Graph& graph, bool is_selective,
               const std::vector<std::string>& saved_by_others, const SaveOptions& options);

  [[nodiscard]] bool is_table() const noexcept { return table_.has_value(); }
  [[nodiscard]] bool is_video() const noexcept { return is_video_; }
  [[nodiscard]] bool is_stream() const { return is_rtsp_address(name_.text()); }
  /// The name is empty for a table.
  [[nodiscard]] const std::string& output() const noexcept { return output_.name; }
  /// Returns whether all results go to one place, in order. If not, several threads may write at
  /// once.
  [[nodiscard]] bool appends() const {
    return name_.is_standard_output() || is_video_ || stack_ ||
           (is_table() && !name_.is_numbered());
  }
  [[nodiscard]] bool takes_every_frame() const { return name_.is_numbered() || appends(); }

  /// Throws `InputError` if the file cannot hold what the pipeline makes.
  void require_writable(const Pipeline& pipeline) const;
  void keep_existing_rows() {
    if (table_) table_->keep_existing_rows();
  }
  /// Call it once for a video, before `write`. Throws `InputError` if the video cannot be made.
  EncoderChoice open_video(const Pipeline& pipeline, const VideoOptions& options, double rate_hz);
  /// Returns false if it writes to a pipe whose reader has gone.
  [[nodiscard]] bool write(const FrameLabel& frame, std::chrono::nanoseconds time,
                           Results& results);
  /// Completes a video, after the last `write`.
  void finish();

 private:
  /// Returns whether the writer draws boxes or blobs as outlines on a picture.
  [[nodiscard]] bool draws() const {
    return output_.kind == OutputKind::boxes || output_.kind == OutputKind::arrays;
  }
  void extend(Graph& graph, bool downloads);
  [[nodiscard]] const std::string& saved_output() const { return draws() ? picture_ : output(); }
  /// Returns the image to save, after drawing any outlines on it.
  [[nodiscard]] ImageView picture(Results& results) const;
  void write_file(const std::string& path, Results& results) const;
  void add_to_stack(Results& results);

  OutputName name_;
  SaveOptions options_;
  bool is_video_;
  std::optional<StackWriter> stack_;
  std::optional<VideoOutput> video_;
  std::optional<TableWriter> table_;
  Graph::Output output_{};
  std::string picture_;  ///< The outlines are drawn on this output, which no other sink knows.
};

}  // namespace cugrab::detail
