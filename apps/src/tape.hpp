#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "commands.hpp"
#include "cugrab/recorder.hpp"
#include "grab_report.hpp"

namespace cugrab::app {

/// One camera's `--record`: every frame, or with `--ring` the last of them on request.
class Tape {
 public:
  /// Finds out whether it could record, and touches nothing.
  Tape(const GrabOptions& options, std::size_t index);

  /// A pool that rides out a disk's pauses.
  [[nodiscard]] static std::size_t usual_buffers(const Camera& camera);

  void start(const Camera& camera, std::size_t buffers);
  void add(const Frame& frame);
  /// Into the next numbered folder.
  void save_ring();
  /// A ring is saved if the run has `failed`, or if it would otherwise leave nothing.
  void finish(bool failed);

  /// Safe from any thread, once it has started.
  [[nodiscard]] TapeReport report();

 private:
  const RecordOptions& options_;
  std::filesystem::path folder_;
  std::optional<Recorder> recorder_;
  std::optional<RingRecorder> ring_;
  std::mutex mutex_;
  TapeReport saved_;
};

}  // namespace cugrab::app
