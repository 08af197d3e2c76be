#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/graph.hpp"
#include "cugrab/lease.hpp"
#include "cugrab/results.hpp"

namespace cugrab {

namespace detail {
class BandSource;
}

struct PipelineOptions {
  /// Says which kind of memory the frames will lie in. `automatic` means a camera's pool, and a
  /// measurement then decides between reading the frames there and uploading them. Frames in other
  /// memory still work, but take longer.
  Memory memory = Memory::automatic;
  /// Reads the frames as this format, as `ImageView::as` does, for a camera that names its format
  /// wrongly.
  std::optional<PixelFormat> read_as{};
  /// `submit` keeps this many frames in flight, from 1 to 16. Each frame has its own intermediate
  /// images.
  std::size_t depth = 2;
  bool fuse = true;
  bool cuda_graph = true;
  /// Times each step, for `steps()`. A new frame then waits for the earlier frame whose slot it
  /// takes.
  bool profile = false;
  /// This folder keeps compiled kernels and measurements. The default is $CUGRAB_CACHE, or else
  /// cugrab/pipelines in $XDG_CACHE_HOME or ~/.cache.
  std::filesystem::path cache{};
};

/// Describes one step of a pipeline, which is a kernel, a model, an upload or a download.
struct StepInfo {
  /// A step has several stages if they are fused.
  std::vector<std::string> stages;
  /// This is the step whose result this step reads. It is empty if this step reads the frame.
  std::optional<std::size_t> after;
  std::string result;  ///< This describes the result, such as "640x480 RGB8".
  /// This counts the bytes read and written. For a resampler it is an estimate.
  std::size_t bytes_moved = 0;
  /// With `PipelineOptions::profile`, this is the step's mean time over the frames so far.
  std::optional<std::chrono::duration<double, std::micro>> time{};
  std::optional<Provider> provider{};  ///< Only a model's step has a provider.
};

/// A `Graph` that is planned for a device, and for frames of one size and format. The constructor
/// checks, compiles, measures and allocates everything, so frames then allocate nothing, except
/// inside a model. The results are the same as the separate operations would give.
///
/// Pipelines that name the same model share it, and their frames may run in batches, as
/// `ModelOptions` says.
///
/// Use a pipeline on one thread at a time, except that any thread may call `set`. Destroying a
/// pipeline waits for its work.
class Pipeline {
 public:
  /// Throws an `InputError` that names the stage if a stage cannot take its input.
  Pipeline(const Device& device, const ImageSpec& input, const Graph& graph,
           const PipelineOptions& options = {});
  Pipeline(const Device& device, const ImageSpec& input, std::string_view text,
           const PipelineOptions& options = {})
      : Pipeline(device, input, Graph(text), options) {}

  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  [[nodiscard]] const Device& device() const noexcept;
  [[nodiscard]] const ImageSpec& input() const noexcept;
  [[nodiscard]] const std::vector<OutputInfo>& outputs() const noexcept;

  /// Starts work on a frame, beside the frames in flight, and holds the lease until `next` has
  /// returned the frame's results. Does not block. Throws `InputError` if the pipeline is full, or
  /// if the frame has another size, format or device.
  void submit(const Lease& frame);
  /// Does the same for a `Frame`.
  template <class Holder, class = detail::IfHoldsLease<Holder>>
  void submit(const Holder& frame) {
    submit(frame.lease());
  }
  /// Starts work on an image or a view. Keep it alive and unchanged until `next` has returned its
  /// results.
  void submit(const InputImage& image);
  /// Runs the first steps on an `ArrivingFrame`'s rows as they arrive, and blocks until little of
  /// the frame is left. If you then submit the frame that its `finish()` returns, only the rest
  /// remains to be done. The results are the same without this call. It does nothing if the
  /// pipeline is full or is profiling.
  template <class Arriving>
  void start_early(Arriving& frame) {
    follow_bands(detail::Internals::state(frame));
  }
  /// Waits for the oldest frame in flight. The pipeline owns the results, and you may use them
  /// until the next call.
  Results& next();
  [[nodiscard]] std::size_t in_flight() const noexcept;
  [[nodiscard]] bool is_full() const noexcept;

  /// Runs as an operation does, in the order of your stream, and writes into your results. If
  /// other threads' pipelines share a model, this may block until the batch's deadline.
  void operator()(const InputImage& in, Results& out, OptionalStream stream = {});

  /// Makes this pipeline feed the first input of each model with two inputs, and `second` the other
  /// input. Submit a frame to each pipeline before you call `next` on either. Both results then
  /// hold the model's outputs. Throws `InputError` if the pipelines do not share such models, or if
  /// a frame is in flight.
  void pair_with(Pipeline& second);

  /// Changes a stage's options for the frames that are submitted from now on, as in `set("balance",
  /// "r=1.8")`. Options that you leave out keep their values. Throws `InputError`, with nothing
  /// changed, if the change needs another plan. Gains, thresholds and the numbers in an expression
  /// never need another plan.
  void set(std::string_view id, std::string_view options);
  /// Changes a stage by its constructor's options, as in `set<Threshold>("threshold", 90)`.
  template <class Class, class... Options>
  void set(std::string_view id, const Options&... options) {
    replace(id, Class(device(), input_of(id), options...));
  }

  /// Returns the steps in the order in which they start. When profiling, this waits for the work so
  /// far.
  [[nodiscard]] std::vector<StepInfo> steps() const;
  /// Returns the plan as text for people, with its steps, fusions, memory, bytes moved and reasons.
  [[nodiscard]] std::string explain() const;
  /// Returns whether a frame is copied to the GPU before it is read.
  [[nodiscard]] bool uploads() const noexcept;
  /// Returns each model's `description()`.
  [[nodiscard]] std::vector<std::string> models() const;
  /// Returns what slows the pipeline or may spoil its results, such as a missing NVRTC, or a model
  /// that could not run on CUDA.
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;

 private:
  friend struct detail::Internals;
  struct State;

  [[nodiscard]] State& state() const noexcept { return *state_; }
  void follow_bands(detail::BandSource& frame);
  [[nodiscard]] ImageSpec input_of(std::string_view id) const;
  void replace(std::string_view id, const Operation& operation);

  std::unique_ptr<State> state_;
};

}  // namespace cugrab
