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
#include "cugrab/detail/internals.hpp"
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

/// A stage that runs your own code from one image to another. The code must write all of `out`, and
/// must not keep either view. A graph keeps a copy of this object.
struct UserKernel {
  std::string name;
  Takes takes = Takes::anything;
  /// A GPU calls this to enqueue your kernels on the stream. It must neither wait nor allocate.
  std::function<void(const ImageView& in, const ImageView& out, Stream& stream)> launch{};
  /// The CPU device calls this to do the work. It runs on a stream's thread, and may run for two
  /// frames at once.
  std::function<void(const ImageView& in, const ImageView& out)> compute{};
  /// Returns the result's size and format for an input. Without this, the result is like the input.
  std::function<ImageSpec(const ImageSpec& in)> output{};
  /// Says whether a CUDA graph may record what `launch` enqueues, and replay it until one of the
  /// views changes. Turn this off if your kernel's other arguments change. The pipeline then uses
  /// no CUDA graph.
  bool replayable = true;
  /// Returns where a box on the result lies on the input, for a `detect` stage further on. If the
  /// kernel moves no pixel, return the box as it is. Without this, the pipeline warns, and assumes
  /// that the kernel at most stretches the image.
  std::function<Box(const Box& on_result)> box_on_input{};
};

/// Describes what a `Pipeline` does, as stages that branch from one frame to named outputs. A graph
/// knows no device, size or format, so one graph can serve many pipelines. Use it on one thread at
/// a time.
class Graph {
 public:
  /// Stands for the result of a stage, after which more stages can be added. A node belongs to the
  /// graph that it came from.
  class Node {
   public:
    /// Adds any `Operation`, and copies the options for its constructor. Any views among the
    /// options must be valid whenever a pipeline is made from the graph.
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

    /// Adds whatever conversions turn the image into that kind.
    [[nodiscard]] Node converted(Takes takes) const;
    [[nodiscard]] Node tensor(const TensorOptions& options = {}) const;
    [[nodiscard]] Node layout(TensorLayout layout) const;
    /// Adds a model, whose result is its raw outputs. An image is first stretched to the model's
    /// size and scaled to the range 0 to 1.
    [[nodiscard]] Node infer(const std::filesystem::path& model,
                             const ModelOptions& options = {}) const;
    /// Adds an object detector, whose result is boxes. The image is preprocessed as the model
    /// needs.
    [[nodiscard]] Node detect(const std::filesystem::path& model, const DetectOptions& options = {},
                              const ModelOptions& loading = {}) const;
    /// Adds a search for connected non-zero pixels, whose result is arrays for `Results::blobs`.
    [[nodiscard]] Node blobs(const BlobOptions& options = {}) const;
    /// On the input node, this has the frame copied to the GPU first, even if reading it in place
    /// would be faster.
    [[nodiscard]] Node upload() const;
    /// Before an output, this has the result sent to the host as soon as it is ready, and not only
    /// when `host()` asks for it.
    [[nodiscard]] Node download() const;

    /// Gives this stage an id for `Pipeline::set`, in place of its operation's name.
    [[nodiscard]] Node with_id(std::string_view id) const;

    // These make an output of this node, or of its statistics. A name has up to 32 letters, digits,
    // '_' and '-'. They throw `InputError` for a name that is in use.
    void output(std::string_view name) const;
    void stats(std::string_view name = "stats") const;

    /// Returns whether this node is the unchanged frame.
    [[nodiscard]] bool is_input() const noexcept { return index_ == 0; }
    /// Returns the kind of output that this node would make.
    [[nodiscard]] OutputKind kind() const;
    /// Returns the node that this node reads.
    [[nodiscard]] Node source() const;

   private:
    friend class Graph;
    friend struct detail::Internals;
    Node(std::shared_ptr<detail::GraphState> graph, std::size_t index)
        : graph_(std::move(graph)), index_(index) {}
    /// Appends `stage` to the graph, after `source`.
    Node(const Node& source, detail::Stage stage);
    [[nodiscard]] detail::GraphState& graph() const noexcept { return *graph_; }
    [[nodiscard]] const detail::Stage& stage() const;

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

  /// Returns the outputs in the order in which they were added.
  [[nodiscard]] std::vector<Output> outputs() const;
  /// Returns an output's node. Throws `InputError` if no output has that name.
  [[nodiscard]] Node output(std::string_view name);
  /// Removes an output, and returns its node, which you may drop or add stages to. A pipeline
  /// leaves out the stages that lead to no output.
  Node remove_output(std::string_view name);

 private:
  friend struct detail::Internals;
  [[nodiscard]] const detail::GraphState& state() const noexcept { return *state_; }

  std::shared_ptr<detail::GraphState> state_;
};

}  // namespace cugrab
