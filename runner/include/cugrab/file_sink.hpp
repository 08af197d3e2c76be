#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "cugrab/detail/internals.hpp"
#include "cugrab/result_sink.hpp"
#include "cugrab/run_report.hpp"
#include "cugrab/video_options.hpp"

namespace cugrab {

namespace detail {
struct FileSinkState;
}

/// Says how a `FileSink` writes image and array files.
struct SaveOptions {
  /// Puts every frame into one .tif, .npy or .raw file, as a `StackWriter` does. A frame of another
  /// size or format ends the run with an `InputError`.
  bool stack = false;
  std::optional<int> jpeg_quality{};  ///< It is from 1 to 100, and by default 95.
  /// Saves an image as Mono or RGB, as `snap_picture` does, so Bayer is demosaiced.
  bool as_picture = false;
};

/// Saves one of a `Runner`'s outputs, on threads of its own. A sink serves one runner.
///
/// Results wait in a queue for 2 to 32 frames, as many as fit in 256 MiB. When the queue is full, a
/// file source waits, and a live camera's frame counts as unsaved. A failed write ends the run.
class FileSink final : public ResultSink {
 public:
  /// The pattern's extension chooses the file type. `%d` or `%04d` in it numbers the frames from 0,
  /// and `%%` is a percent sign. A pattern without a number gets only the last frame, except that a
  /// .jsonl or .csv table gets every frame and "-" sends every frame to standard output. The frames
  /// that `RunnerOptions::save_if` passes over use up their numbers too.
  ///
  /// `%{id}` is the camera's id of the frame, and `%{time}` is its arrival in UTC. A pattern with
  /// either never replaces a file: a name that is taken gets "_1", "_2" and so on.
  ///
  /// Without `output`, a table gets all statistics, blobs and models' results, and any other file
  /// gets the graph's only output that is not statistics.
  ///
  /// An .mp4 or .mkv file gets every frame as a video, timed by the frames' own times, and
  /// rtsp://HOST:PORT/NAME serves that video from `prepare` until `finish`.
  explicit FileSink(std::string_view pattern, std::string_view output = {});
  /// The options apply only to a video.
  FileSink(std::string_view pattern, std::string_view output, const VideoOptions& video);
  /// Throws `InputError` if the quality is out of range, or if the file cannot be a stack.
  FileSink(std::string_view pattern, std::string_view output, const VideoOptions& video,
           const SaveOptions& options);

  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;
  ~FileSink() override;

  /// Returns the number after the highest among the pattern's existing files, or in its table.
  /// Throws `InputError` if a table's file holds something else.
  [[nodiscard]] std::uint64_t next_free_number() const;
  /// Numbers the frames from `first_number`, and appends to a table that exists. Any other file
  /// without a number gets "_1", "_2" and so on if its name is taken. Throws `InputError` once the
  /// sink has been added to a runner.
  void continue_from(std::uint64_t first_number);

  /// This is safe from any thread.
  [[nodiscard]] FileReport report() const;

  /// For an image file, this converts the output to a plain format such as Mono16 or RGB8, and the
  /// other sinks then see the converted image too. Raw bytes are saved without conversion. For a
  /// video, the output becomes Mono8 or RGB8, unless an earlier file sink saves it too.
  void extend(Graph& graph) override;
  /// Throws `InputError` if the file cannot be written, or cannot hold the output.
  void prepare(const Camera& camera, const Pipeline& pipeline) override;
  void take(const Frame& frame, const ResultLease& results) override;
  /// Writes the results that are still waiting, and throws the first failure of a write.
  void finish() override;

 private:
  friend struct detail::Internals;
  [[nodiscard]] detail::FileSinkState& state() const noexcept { return *state_; }

  std::unique_ptr<detail::FileSinkState> state_;
};

}  // namespace cugrab
