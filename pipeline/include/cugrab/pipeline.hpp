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

struct PipelineOptions {
  /// Where the frames will lie. With `automatic` they are in a camera's pool, and a measurement
  /// decides between reading them there and uploading them. Frames elsewhere only take longer.
  Memory memory = Memory::automatic;
  /// For a camera that names its format wrongly, as with `ImageView::as`.
  std::optional<PixelFormat> read_as{};
  /// How many frames `submit` keeps in flight, from 1 to 16. Each has its own intermediate images.
  std::size_t depth = 2;
  bool fuse = true;
  bool cuda_graph = true;
  /// Times each step, for `steps()`. A frame then waits for the one whose place it takes.
  bool profile = false;
  /// For compiled kernels and measurements. By default $CUGRAB_CACHE, or else cugrab/pipelines in
  /// $XDG_CACHE_HOME or ~/.cache.
  std::filesystem::path cache{};
};

/// A kernel, a model, an upload or a download.
struct StepInfo {
  /// Several if they are fused.
  std::vector<std::string> stages;
  std::optional<std::size_t> after;  ///< The step whose result it reads, unless that is the frame.
  std::string result;                ///< Such as "640x480 RGB8".
  std::size_t bytes_moved = 0;       ///< Read and written; of a resampler, an estimate.
  /// With `PipelineOptions::profile`, the mean over the frames so far.
  std::optional<std::chrono::duration<double, std::micro>> time{};
  std::optional<Provider> provider{};  ///< Of a model.
};

/// A `Graph`, planned for a device and for frames of one size and format. Everything is checked,
/// compiled, measured and allocated when it is made, and frames then allocate nothing, except in a
/// model. Its results are those of the separate operations.
///
/// Use it on one thread at a time, except that any may call `set`. Destroying it waits for its
/// work.
class Pipeline {
 public:
  /// Throws `InputError`, about the stage, if one cannot take what it would get.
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

  /// Starts on a frame, beside those in flight, and holds it until `next` has returned its results.
  /// Does not block. Throws `InputError` if the pipeline is full, or the frame of another kind.
  void submit(const Lease& frame);
  /// The same for an image or a view, which you keep unchanged until then.
  void submit(const InputImage& image);
  /// Waits for the oldest frame in flight. The results are yours until the next call.
  Results& next();
  [[nodiscard]] std::size_t in_flight() const noexcept;
  [[nodiscard]] bool is_full() const noexcept;

  /// Runs as an operation does: in the order of your stream, into your results.
  void operator()(const InputImage& in, Results& out, OptionalStream stream = {});

  /// Changes a stage's options, as in `set("balance", "r=1.8")`, for the frames that are yet to be
  /// given. Those of the stage's text that you leave out stay. Throws `InputError`, with nothing
  /// changed, if that would take another plan: gains, thresholds and an expression's numbers do
  /// not.
  void set(std::string_view id, std::string_view options);
  /// The same with a constructor's options, as in `set<Threshold>("threshold", 90)`.
  template <class Class, class... Options>
  void set(std::string_view id, const Options&... options) {
    replace(id, Class(device(), input_of(id), options...));
  }

  /// In the order in which they are started. When profiling, it waits for the work so far.
  [[nodiscard]] std::vector<StepInfo> steps() const;
  /// The plan for people: steps, fusions, memory, bytes moved, and the reasons.
  [[nodiscard]] std::string explain() const;
  /// Whether a frame is copied to the GPU before it is read.
  [[nodiscard]] bool uploads() const noexcept;
  /// Each model's `description()`.
  [[nodiscard]] std::vector<std::string> models() const;
  /// What keeps it from its full speed or a quick start, such as a missing NVRTC.
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;

 private:
  struct State;

  [[nodiscard]] ImageSpec input_of(std::string_view id) const;
  void replace(std::string_view id, const Operation& operation);

  std::unique_ptr<State> state_;
};

}  // namespace cugrab
