#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/decider.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/recording_output.hpp"
#include "cugrab/internal/sink_list.hpp"
#include "cugrab/internal/switched_recording.hpp"

namespace cugrab::detail {

/// Changes settings that a camera locks while it streams. `undo` must also work after an `apply`
/// that has failed halfway.
struct CameraChange {
  std::function<void()> apply;
  std::function<void()> undo;
};

/// Implements a `Runner` in separate steps, so that several cameras can take each step together.
/// A run is `prepare`, `open_recording`, `start`, the frames, `close` and `finish`, on one thread
/// at a time.
class RunnerState : Immovable {
 public:
  RunnerState(Camera camera, Device device, Graph graph, RunnerOptions options);

  void add(std::shared_ptr<ResultSink> sink);
  void prepare();
  [[nodiscard]] std::string explain();
  [[nodiscard]] bool has_run() const noexcept { return end_.has_value(); }

  /// Connects the prepared runners of a matched run whose model has two inputs.
  static void pair_models(const std::vector<RunnerState*>& runners);

  /// Creates the recording's files. A second call does nothing.
  void open_recording();
  /// Starts the camera. The acquisition lives until `close`. `when_ready` is called just before the
  /// start, and may wait for other cameras.
  Acquisition& start(const Until& until, const std::function<void()>& when_ready = {});
  /// Processes frames until the acquisition ends. A frame that is already waiting starts on the
  /// device beside the frame before it.
  void process(Acquisition& acquisition);
  /// Calls `start` and `process`, and does so again after each `restart_with`.
  void stream(const Until& until);

  /// Every frame that is taken from the camera comes here first, even if it goes no further.
  void record(const Frame& frame);
  /// `submit` and `complete` are separate so that several cameras' frames can be on the device at
  /// once. `complete` waits for the oldest frame in flight and passes it to the sinks.
  void submit(Frame frame);
  void complete();
  void set_unmatched(std::uint64_t count);
  [[nodiscard]] bool has_broken_file() const { return sinks_.has_broken_file(); }

  /// Stops the camera and fixes the counts.
  void close(Clock::time_point end);
  /// Completes the frames in flight and writes whatever is still to be written.
  void finish(bool has_failed);

  // The remaining calls are safe from any thread.
  [[nodiscard]] Camera& camera() noexcept { return camera_; }
  void stop() noexcept;
  /// Stops because something outside the runner has failed. The recording is then closed as after
  /// any other failure.
  void stop_after_failure() noexcept;
  [[nodiscard]] bool is_running();
  [[nodiscard]] bool is_connected();
  [[nodiscard]] RunReport report();
  std::optional<std::filesystem::path> save_ring();

  /// Has the runner's thread stop the camera, apply the change, plan again and start the camera,
  /// and waits for that. If any step fails, the change is undone, the run goes on, and this throws
  /// the failure. The run's counts and limits carry over. A matched or recorded run refuses.
  void restart_with(CameraChange change);
  /// Returns the frames' size and format since the last restart, if there has been a restart.
  [[nodiscard]] std::optional<ImageSpec> changed_spec();
  /// Starts the switched recording. Do not call this during `restart_with`.
  void start_recording(const std::filesystem::path& folder);
  [[nodiscard]] SwitchedRecording& switched_recording() noexcept { return switched_recording_; }

 private:
  struct Restart {
    CameraChange change;
    std::promise<void> done;
  };

  /// These return null if the run is over.
  [[nodiscard]] Acquisition* restart_if_asked(const Until& until);
  [[nodiscard]] Acquisition* start_as_before(const Until& until);
  [[nodiscard]] Acquisition& start_again(const Until& until);
  /// Puts the counts of this acquisition and all earlier ones into the report. Hold the lock.
  void count_frames(RunReport& report) const;

  void allocate();
  void plan(const ImageSpec& frame);
  [[nodiscard]] bool has_frames_in_flight() const noexcept { return submitted_ > completed_; }
  [[nodiscard]] ResultLease await_results();
  void count_result(Clock::time_point arrival);
  void on_event(const CameraEvent& event);

  Camera camera_;
  Device device_;
  Graph graph_;
  RunnerOptions options_;
  SinkList sinks_;
  std::optional<RecordingOutput> recording_;
  SwitchedRecording switched_recording_;
  std::optional<Decider> decider_;

  std::optional<FlowSetPool> pool_;    ///< It is empty until the runner is prepared.
  std::optional<Pipeline> pipeline_;   ///< It stays empty if the graph has no outputs.
  std::optional<ResultPool> results_;  ///< It stays empty if nothing reads the results.
  std::vector<Frame> in_flight_;       ///< This is a ring, indexed by the counts below.
  std::uint64_t submitted_ = 0;
  std::uint64_t completed_ = 0;
  Clock::time_point first_result_;
  std::atomic<bool> has_failed_outside_{false};

  std::mutex mutex_;  ///< It guards the members below.
  RunReport report_;
  bool is_stopped_ = false;
  std::optional<Clock::time_point> end_;
  std::optional<Acquisition> acquisition_;
  bool can_restart_ = false;
  std::optional<Restart> restart_;   ///< Once it is set, only the runner's thread changes it.
  std::condition_variable settled_;  ///< It signals a start, the end of a restart, and the end.
  RunReport before_restart_;
  std::optional<ImageSpec> changed_spec_;
};

}  // namespace cugrab::detail
