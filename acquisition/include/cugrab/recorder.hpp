#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "cugrab/camera.hpp"
#include "cugrab/frame.hpp"

// Both keep frames exactly as they came, with their metadata, and the camera's settings as they are
// when the recorder is made. "file:FOLDER" replays the result. docs/recording.md has the format.
namespace cugrab {

struct RecorderOptions {
  /// How many frames may wait for their turn. Each keeps its buffer from the camera, so give the
  /// pool this many more than you otherwise need.
  std::size_t queue_frames = 4;
  /// Lets a new recording replace one that is in its folder.
  bool overwrite = false;
  /// Hears of dropped frames, once for each cause, on any thread. Without it, the messages go to
  /// standard error.
  std::function<void(const std::string&)> on_warning{};
};

/// added = recorded + dropped + waiting.
struct RecorderCounts {
  std::uint64_t recorded = 0;
  std::uint64_t dropped = 0;
  std::uint64_t waiting = 0;
};

/// Writes frames to a folder, straight from the pool, on a thread of its own. Safe to use from any
/// thread. Destroying it writes those that wait, but only `close` reports a failure.
class Recorder {
 public:
  /// Throws `InputError` if the folder has a recording, or cannot be written to.
  Recorder(const Camera& camera, const std::filesystem::path& folder,
           const RecorderOptions& options = {});

  Recorder(Recorder&& other) noexcept;
  Recorder& operator=(Recorder&& other) noexcept;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Call it before the frame goes to a stream. When the queue is full, a file's frame waits, and a
  /// live camera's is dropped, which gives false. Throws `FileError` once a write has failed; the
  /// frames before that stay readable.
  bool add(const Frame& frame);

  [[nodiscard]] RecorderCounts counts() const;

  /// Returns when everything is on the disk. Throws `FileError` if a write has failed.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Keeps the last frames in memory of its own, to be saved when something has happened. Safe to use
/// from any thread.
class RingRecorder {
 public:
  /// It keeps `length` before the newest frame, or as much of that as `max_bytes` hold. Throws
  /// `InputError` if those are too few for two frames, or more than the machine has free.
  RingRecorder(const Camera& camera, std::chrono::nanoseconds length, std::size_t max_bytes,
               const RecorderOptions& options = {});

  RingRecorder(RingRecorder&& other) noexcept;
  RingRecorder& operator=(RingRecorder&& other) noexcept;
  RingRecorder(const RingRecorder&) = delete;
  RingRecorder& operator=(const RingRecorder&) = delete;
  ~RingRecorder();

  /// As `Recorder::add`.
  bool add(const Frame& frame);

  /// Those that have ever entered the ring count as recorded.
  [[nodiscard]] RecorderCounts counts() const;

  /// Writes the frames that it has now, and returns their number. Others may be added meanwhile,
  /// and are dropped only if the unwritten ones leave them no room. Throws as `Recorder` does, and
  /// keeps the frames either way.
  std::size_t save(const std::filesystem::path& folder);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws `InputError` if a recorder would, so that a program can find out beforehand.
void require_recordable(const std::filesystem::path& folder, bool overwrite = false);

}  // namespace cugrab
