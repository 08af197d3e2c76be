#pragma once

#include <algorithm>
#include <exception>
#include <mutex>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/model_client.hpp"
#include "plan/plan.hpp"
#include "run/cuda_graph_recorder.hpp"
#include "run/profile.hpp"

namespace cugrab::detail {

/// Owns what one frame in flight needs: its intermediate results, its streams and its CUDA graph.
/// Destroying a workspace waits for its work.
class Workspace : Immovable {
 public:
  /// `results` and `stream` serve only to record the CUDA graph. The plan must outlive the
  /// workspace.
  Workspace(const PipelinePlan& plan, bool profiles, Results& results, Stream& stream);
  ~Workspace();

  /// The results must suit the plan. The work runs after this workspace's previous frame, even if
  /// that frame was on another stream. It leaves out the rows that `enqueue_band` has done.
  /// `blocks` says that the caller will call `finish` before it starts another frame.
  void enqueue(const ImageView& frame, Results& results, Stream& stream, bool blocks);
  /// Waits until the batches and pairs that the frame has joined are enqueued, and enqueues the
  /// steps after them. Only then is all of the frame's work in its stream's order.
  void finish();
  /// Starts the steps that can work on `top`, which is the part of the next frame that has arrived.
  /// Call it with the same frame, results and stream until `enqueue` or `forget_bands`.
  void enqueue_band(const ImageView& top, Results& results, Stream& stream);
  void forget_bands() noexcept { std::fill(rows_done_.begin(), rows_done_.end(), 0); }

  /// Throws, once, what a user's `compute` has thrown.
  void rethrow_failure();
  /// Returns null unless profiling is on.
  [[nodiscard]] Profile* profile() noexcept { return profile_ ? &*profile_ : nullptr; }

 private:
  /// Says where a value lies for this frame.
  struct Location {
    Plane plane{};
    Memory memory = Memory::device;
    void* on_host = nullptr;   ///< A download of the value goes here.
    std::uint64_t serial = 0;  ///< This identifies an output's buffer.
    PredictionState* prediction = nullptr;
  };

  /// Holds everything that a step's launch depends on, apart from the plan.
  struct LaunchInputs {
    const void* in = nullptr;
    std::ptrdiff_t in_pitch = 0;
    Memory in_memory{};
    const void* out = nullptr;
    std::ptrdiff_t out_pitch = 0;
    /// A graph's copies and fills hold on to an allocation, and not only to its address.
    std::uint64_t out_serial = 0;
    int band_top = 0;
    unsigned revisions = 0;
  };

  void locate(const Location& frame, Results& results, Stream& stream);
  [[nodiscard]] Planes planes_of(std::size_t index) const;
  [[nodiscard]] Reads reads_of(const Step& step) const;
  void record_changes(Stream& stream);
  void enqueue_steps(Stream& stream);
  void enqueue_step(std::size_t index, Stream& stream, CudaGraphRecorder* recorder);
  [[nodiscard]] bool feeds_slot(std::size_t index) const;
  void claim_slot(std::size_t index, Stream& stream);
  void enqueue_model(std::size_t index, Stream& stream);
  [[nodiscard]] ModelClient& client_of(std::size_t index) const;
  [[nodiscard]] bool is_pending(std::size_t index) const;
  void enqueue_user(const Step& step, const Planes& planes, Stream& stream,
                    CudaGraphRecorder* recorder);

  const PipelinePlan& plan_;
  std::vector<Location> locations_;
  std::uint8_t* arena_start_ = nullptr;
  std::vector<int> rows_done_;  ///< Bands have computed this many rows of each step.
  std::vector<std::string> labels_;
  std::optional<Profile> profile_;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;

  std::vector<std::optional<ModelTicket>> tickets_;  ///< Each model's step has a ticket.
  Stream* unfinished_ = nullptr;  ///< This is the stream of a frame that still needs `finish`.
  bool blocks_ = false;

  std::unique_ptr<CudaGraphRecorder> recorder_;
  std::vector<LaunchInputs> recorded_;
  /// There is one event for each step, and a last event for the frame's start.
  std::vector<Event> passed_;

  // These members are destroyed first, because their destructors wait for the work.
  std::vector<Stream> side_streams_;
  Buffer arena_;
};

}  // namespace cugrab::detail
