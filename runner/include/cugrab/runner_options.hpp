#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab {

/// Says where a `Runner` records the raw frames. "file:FOLDER" replays a recording.
struct RecordingOptions {
  std::filesystem::path folder;
  bool overwrite = false;
  /// With a length, only the latest frames are kept, in a ring of at most `ring_bytes`. The ring is
  /// saved into a numbered folder inside `folder` by `Runner::save_ring`, after a failure, and at
  /// the end of a run that has not saved it.
  std::optional<std::chrono::nanoseconds> ring_length{};
  std::size_t ring_bytes = std::size_t{1} << 30U;
};

struct RunnerOptions {
  /// Without `on_event`, the camera's events go to the log handler.
  AcquisitionOptions acquisition{};
  /// Its `memory` also chooses the kind of the camera's buffers. Under `Queue::latest` the depth is
  /// always 1.
  PipelineOptions pipeline{};
  /// Sets the number of the camera's buffers. The default is 8, or from 16 to 256 when recording.
  std::optional<std::size_t> buffers{};
  std::optional<RecordingOptions> recording{};
  /// Set this for a camera that sends the high byte of each sample first without saying so.
  bool big_endian = false;
  /// With this `Condition`, a `FileSink` saves only the frames for which it holds. Tables, the
  /// recording and all other sinks still get every frame.
  std::optional<std::string> save_if{};
  /// These outputs of the camera, as `set_output` names them, are turned off when the run starts.
  /// After each frame they are set to the truth of `save_if`, on a thread of their own and at most
  /// one frame late. They keep their last value when the run ends.
  std::vector<std::string> signals{};
};

}  // namespace cugrab
