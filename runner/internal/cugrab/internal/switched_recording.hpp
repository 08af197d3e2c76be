#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "cugrab/internal/recording_output.hpp"

namespace cugrab::detail {

/// Makes recordings that are started and stopped while the camera runs. A failed write ends only
/// the recording, and never the run. All calls are safe from any thread.
class SwitchedRecording {
 public:
  struct Status {
    bool is_on = false;
    RecordingReport latest;  ///< This describes the recording that is on, or else the last one.
    std::string failure;     ///< If the latest recording has failed, this gives the cause.
  };

  /// Does nothing if a recording is on. Throws `InputError` if the folder cannot be used.
  void start(const std::filesystem::path& folder, const Camera& camera, std::size_t buffers);
  void add(const Frame& frame);
  /// Returns when the frames are on the disk.
  void stop();

  [[nodiscard]] Status status();
  /// Adds the folders and counts of all recordings so far.
  void add_counts(RecordingReport& report);

 private:
  std::mutex switching_;  ///< It is held for slow work on files, which `add` never waits for.
  std::atomic<bool> is_on_{false};
  std::mutex mutex_;  ///< It guards the members below.
  std::unique_ptr<RecordingOutput> output_;
  RecordingReport latest_;
  RecordingReport finished_;
  std::string failure_;
};

}  // namespace cugrab::detail
