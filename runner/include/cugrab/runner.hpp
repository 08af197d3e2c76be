#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/detail/internals.hpp"
#include "cugrab/file_sink.hpp"
#include "cugrab/frame_matcher.hpp"
#include "cugrab/result_sink.hpp"
#include "cugrab/run_report.hpp"
#include "cugrab/runner_options.hpp"

namespace cugrab {

namespace detail {
class RunnerState;
}

/// Sends a camera's frames through a graph and passes the results to sinks. It owns the camera, the
/// camera's buffers and the pipeline, and plans again when the frames' size or format changes.
/// Its warnings go to the log handler.
///
/// A runner runs once. Call `add`, `prepare`, `explain` and `run` from one thread at a time. The
/// other calls are safe from any thread and from a sink. Do not move or destroy a running runner.
class Runner {
 public:
  /// Throws `InputError` if the recording's folder cannot be used, if the condition is wrong, or if
  /// the camera lacks an output that is to be signalled. Nothing is written before `run`.
  Runner(Camera camera, const Device& device, Graph graph, const RunnerOptions& options = {});

  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  [[nodiscard]] Camera& camera() noexcept;

  /// Adds a sink, which the runner keeps alive. Throws `InputError` if the runner is already
  /// prepared, or if the sink does not suit the graph.
  void add(std::shared_ptr<ResultSink> sink);
  /// Adds a function that is called as `ResultSink::take` is.
  void add(std::function<void(const Frame&, const ResultLease&)> take);

  /// Plans and allocates for the camera's present settings, so that errors show early and the run
  /// starts quickly. It happens only once, and `explain` and `run` do it if you have not.
  void prepare();
  /// Returns the plan, as `Pipeline::explain` does.
  [[nodiscard]] std::string explain();

  /// Streams until the limit, the end of a file or `stop()`, and calls the sinks on this thread.
  /// Returns when every file is written. After a failure it still saves the results that came
  /// before, and then throws the first failure.
  void run(const Until& until = {});

  /// Ends the run without blocking. The frames that the camera has already sent are still
  /// processed. If the run has not started yet, it ends as soon as it starts.
  void stop() noexcept;

  /// Returns true from the camera's start until the last frame has been taken from it. Wait for
  /// this before you fire a software trigger.
  [[nodiscard]] bool is_running() const;
  [[nodiscard]] RunReport report() const;

  /// Saves the recording's ring while the run goes on, and returns the new folder. Returns nothing
  /// if the ring has no frame yet. Throws `InputError` if the options ask for no ring.
  std::optional<std::filesystem::path> save_ring();

 private:
  friend struct detail::Internals;
  [[nodiscard]] detail::RunnerState& state() const noexcept { return *state_; }

  std::unique_ptr<detail::RunnerState> state_;
};

/// Runs several runners as `Runner::run` does, but each on a thread of its own, so that no camera
/// waits for another. The limit applies to each camera, and a failure of one runner stops them all.
///
/// With `match`, only matched sets of frames are processed, and a limit on frames counts sets. The
/// sinks are then called on one thread, set by set, in the runners' order. Matching needs at least
/// two cameras that a `FrameMatcher` accepts. They start together, and the run ends when any runner
/// is stopped.
void run_together(const std::vector<Runner*>& runners, const Until& until = {},
                  const std::optional<MatchOptions>& match = {});

}  // namespace cugrab
