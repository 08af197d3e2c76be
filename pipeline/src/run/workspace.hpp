#pragma once

#include <exception>
#include <mutex>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "plan/plan.hpp"
#include "run/profile.hpp"
#include "run/replay.hpp"

namespace cugrab::detail {

/// What one frame in flight needs: its intermediate results, its streams and its CUDA graph.
/// Destroying it waits for its work.
class Workspace : Immovable {
 public:
  /// `results` and `stream` only serve to record the graph. The plan must outlive it.
  Workspace(const PipelinePlan& plan, bool profiles, Results& results, Stream& stream);

  /// The results must suit the plan. Runs after this workspace's last frame, on whichever stream.
  void enqueue(const ImageView& frame, Results& results, Stream& stream);

  /// Throws, once, what a user's `compute` has thrown.
  void rethrow_failure();
  /// Null unless it profiles.
  [[nodiscard]] Profile* profile() noexcept { return profile_ ? &*profile_ : nullptr; }

 private:
  /// Where a value lies for this frame.
  struct Place {
    Plane plane{};
    Memory memory = Memory::device;
    void* on_host = nullptr;   ///< Where its download goes.
    std::uint64_t serial = 0;  ///< Of an output's buffer.
    PredictionState* prediction = nullptr;
  };

  /// All that a step's launch depends on, beside the plan.
  struct Binding {
    const void* in = nullptr;
    std::ptrdiff_t in_pitch = 0;
    Memory in_memory{};
    const void* out = nullptr;
    std::ptrdiff_t out_pitch = 0;
    /// A graph's copies and fills hold on to an allocation, and not only to its address.
    std::uint64_t out_serial = 0;
    unsigned revisions = 0;
  };

  void locate(const Place& frame, Results& results, Stream& stream);
  [[nodiscard]] Planes planes_of(const Step& step) const;
  void record_changes(Stream& stream);
  void enqueue_steps(Stream& stream);
  void enqueue_step(std::size_t index, Stream& stream, Replay* replay);
  void enqueue_user(const Step& step, const Planes& planes, Stream& stream, Replay* replay);

  const PipelinePlan& plan_;
  std::vector<Place> places_;
  std::vector<std::string> labels_;
  std::optional<Profile> profile_;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;

  std::unique_ptr<Replay> replay_;
  std::vector<Binding> recorded_;
  /// By step, and last for the frame's start.
  std::vector<Event> passed_;

  // These go first, since they wait.
  std::vector<Stream> side_streams_;
  Buffer arena_;
};

}  // namespace cugrab::detail
