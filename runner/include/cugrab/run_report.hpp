#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "cugrab/latency_histogram.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab {

/// Describes what a `FileSink` has done so far.
struct FileReport {
  enum class Status {
    ok,
    failed,       ///< A write has failed, so nothing more is saved.
    pipe_closed,  ///< The reader of standard output has gone, which ends the run without an error.
  };

  std::string pattern;
  std::uint64_t saved = 0;
  std::uint64_t unsaved = 0;
  Status status = Status::ok;
  /// For a video, this names GStreamer's encoder, such as "x264enc", once the sink is prepared.
  std::string encoder{};
  bool is_hardware_encoder = false;
};

/// Describes what a run has recorded so far. A ring's frames count only once they are saved.
struct RecordingReport {
  std::vector<std::string> folders{};
  std::uint64_t recorded = 0;
  std::uint64_t unrecorded = 0;  ///< The recorder dropped these frames.
};

/// Describes what a `Runner` has done so far. It is a copy, and does not change.
struct RunReport {
  /// These three are known once the runner is prepared. The memory is the kind really used. With
  /// `PipelineOptions::profile`, the steps get their times when the run is over.
  Memory memory{};
  std::size_t buffers = 0;
  std::vector<StepInfo> steps{};

  /// The start is empty until the camera streams. The elapsed time stops when the camera stops.
  std::optional<std::chrono::steady_clock::time_point> start{};
  std::chrono::nanoseconds elapsed{0};

  FrameCounts frames{};
  std::uint64_t uncounted_gaps = 0;  ///< See `Acquisition::uncounted_gaps`.
  std::uint64_t processed = 0;       ///< These delivered frames went through the pipeline.
  std::uint64_t unmatched = 0;       ///< These delivered frames went into no matched set.
  double fps = 0;                    ///< The rate is measured from the first result to the last.
  LatencyHistogram latency{};        ///< It is the time from a frame's arrival to its results.

  std::vector<FileReport> files{};  ///< There is a report for each `FileSink`, in their order.
  std::uint64_t unsaved = 0;        ///< This is the highest count among `files`.
  RecordingReport recording{};

  std::optional<ReceiverKind> receiver{};  ///< See `Acquisition::receiver`.
  PacketCounts packets{};

  bool is_connected = true;
  std::string last_event{};  ///< This is the message of the camera's latest event.

  /// With `RunnerOptions::save_if`, this counts the frames for which the condition has held.
  std::optional<std::uint64_t> selected{};
  /// The camera did not answer when its outputs were to be set for these frames.
  std::uint64_t unsignalled = 0;

  std::optional<CaptureMethod> capture_method{};  ///< See `Acquisition::capture_method`.
};

}  // namespace cugrab
