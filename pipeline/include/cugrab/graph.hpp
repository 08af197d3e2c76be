#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/model.hpp"
#include "cugrab/operation.hpp"
#include "cugrab/results.hpp"
#include "cugrab/to_tensor.hpp"

namespace cugrab {

namespace detail {
struct GraphState;
struct Stage;
using MakeOperation = std::function<Operation(const Device&, const ImageSpec&)>;
}  // namespace detail

/// Your own work, from one image to another, as a stage. It must write all of `out`, and keep
/// neither view.
struct UserKernel {
  std::string name;
  Takes takes = Takes::anything;
  /// For a GPU: enqueues kernels on the stream, and neither waits nor allocates.
  std::function<void(const ImageView& in, const ImageView& out, Stream& stream)> launch{};
  /// For the CPU device: does the work, on a stream's thread, and perhaps for two frames at once.
  std::function<void(const ImageView& in, const ImageView& out)> compute{};
  /// The result for an input. Without it, the two are alike.
  std::function<ImageSpec(const ImageSpec& in)> output{};
  /// Whether what `launch` enqueues may be recorded and replayed until one of its views changes.
  /// Turn it off if your kernel's other arguments change; the pipeline then uses no CUDA graph.
  bool replayable = true;
};

/// What a `Pipeline` is to do: stages that branch from one frame to named outputs. It knows no
/// device, size or format, so one graph serves many pipelines. Use it on one thread at a time.
class Graph {
 public:
  /// The result of a stage, and a place to add more. It belongs to the graph that it came from.
  class Node {
   public:
    /// Adds any `Operation`, with the options of its constructor. Views among them must be valid
    /// whenever a pipeline is made.
    template <class Class, class... Options>
    [[nodiscard]] Node then(const Options&... options) const {
      return add(Class::takes, maker<Class, Kept<Options>...>(options...));
    }
    /// Adds stages in the text form, without branches.
    [[nodiscard]] Node then(std::string_view stages) const;
    /// Adds one stage of the text form, with values that need no quoting.
    [[nodiscard]] Node then(std::string_view stage,
                            const std::map<std::string, std::string>& options) const;
    [[nodiscard]] Node then(UserKernel kernel) const;

    /// Adds the conversions, if any, that make the image so.
    [[nodiscard]] Node converted(Takes takes) const;
    [[nodiscard]] Node tensor(const TensorOptions& options = {}) const;
    [[nodiscard]] Node layout(TensorLayout layout) const;
    /// A model's raw outputs. An image is first stretched to the model's size, from 0 to 1.
    [[nodiscard]] Node infer(const std::filesystem::path& model,
                             const ModelOptions& options = {}) const;
    /// A detector's boxes, from an image that is prepared as the model needs.
    [[nodiscard]] Node detect(const std::filesystem::path& model, const DetectOptions& options = {},
                              const ModelOptions& loading = {}) const;
    /// Of the frame: has it copied to the GPU first, however it would be read most quickly.
    [[nodiscard]] Node upload() const;
    /// Of an output: has it sent to the host as soon as it is ready, and not when `host()` asks.
    [[nodiscard]] Node download() const;

    /// Gives this stage an id for `Pipeline::set`, in place of its operation's name.
    [[nodiscard]] Node with_id(std::string_view id) const;

    // A name is up to 32 letters, digits, '_' and '-'. These throw `InputError` for one in use.
    void output(std::string_view name) const;
    void stats(std::string_view name = "stats") const;

    /// Whether this is the frame as it came.
    [[nodiscard]] bool is_input() const noexcept { return index_ == 0; }
    /// What it would be as an output.
    [[nodiscard]] OutputKind kind() const;
    /// The node that this one reads.
    [[nodiscard]] Node source() const;

    // Internal.
    Node(std::shared_ptr<detail::GraphState> graph, std::size_t index)
        : graph_(std::move(graph)), index_(index) {}
    [[nodiscard]] detail::GraphState& graph() const noexcept { return *graph_; }
    [[nodiscard]] const detail::Stage& stage() const;

   private:
    template <class Option>
    using Kept = std::conditional_t<std::is_convertible_v<const Option&, std::string_view>,
                                    std::string, Option>;

    template <class Class, class... Options>
    static detail::MakeOperation maker(const Options&... options) {
      return [=](const Device& device, const ImageSpec& in) -> Operation {
        return Class(device, in, options...);
      };
    }

    [[nodiscard]] Node add(Takes takes, detail::MakeOperation make) const;
    [[nodiscard]] Node append(detail::Stage stage) const;

    std::shared_ptr<detail::GraphState> graph_;
    std::size_t index_;
  };

  struct Output {
    std::string name;
    OutputKind kind;
  };

  Graph();
  /// Reads the text form, and the files that it names. Throws `InputError`, about the stage, for
  /// whatever can be seen to be wrong without a frame.
  explicit Graph(std::string_view text);

  Graph(const Graph& other);
  Graph& operator=(const Graph& other);
  Graph(Graph&&) noexcept = default;
  Graph& operator=(Graph&&) noexcept = default;
  ~Graph() = default;

  [[nodiscard]] Node input() { return {state_, 0}; }

  /// In the order in which they were added.
  [[nodiscard]] std::vector<Output> outputs() const;
  /// An output's node. Throws `InputError` if there is none of that name.
  [[nodiscard]] Node output(std::string_view name);
  /// Takes an output away, and returns its node, to drop or to add to. A pipeline leaves out the
  /// stages that lead to no output.
  Node remove_output(std::string_view name);

  // Internal.
  [[nodiscard]] const detail::GraphState& state() const noexcept { return *state_; }

 private:
  std::shared_ptr<detail::GraphState> state_;
};

}  // namespace cugrab
