#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cugrab/internal/job.hpp"
#include "graph_state.hpp"

namespace cugrab::detail {

class ModelClient;
class SharedModel;
struct Detection;

/// Every result that is neither an image nor a tensor travels as named arrays.
using ArraySpecs = std::vector<ArraySpec>;
using Spec = std::variant<ImageSpec, TensorSpec, ArraySpecs>;

[[nodiscard]] Spec output_spec(const StagePlan& plan);
[[nodiscard]] std::string describe(const Spec& spec);
/// Returns a value's size in memory that the pipeline lays out.
[[nodiscard]] std::size_t stored_bytes(const Spec& spec);
[[nodiscard]] Plane stored_plane(void* data, const Spec& spec);
/// These lay out an uploaded frame. Its packed rows share bytes only if they did in the camera's
/// buffer.
[[nodiscard]] std::size_t upload_bytes(const ImageSpec& frame);
[[nodiscard]] Plane upload_plane(void* data, const ImageSpec& frame, bool rows_share_bytes);

/// One result that a pipeline can compute, with the kernel or the model that computes it.
struct Value {
  std::string name;
  std::size_t source = 0;
  Spec spec;
  Prepared kernel{};
  std::optional<UserKernel> user{};
  std::shared_ptr<SharedModel> model{};
  std::shared_ptr<const Detection> detection{};
  bool is_inserted = false;
  /// `Pipeline::set` finds the stage by this id, and starts from the options in this text.
  std::string id{};
  std::optional<StageText> text{};
  /// This counts how often `kernel` has been replaced.
  unsigned revision = 0;
  /// This is the address of the kernel's table on the device, once the pipeline is ready.
  const void* table = nullptr;
  /// This is set if the kernel reports positions.
  std::optional<FrameTrace> trace{};
  /// This is set if the kernel's constants allow for a crop before it.
  bool follows_crop = false;
  ModelOptions model_options{};
  /// This runs the frames on `model`, once the pipeline is ready.
  std::shared_ptr<ModelClient> client{};

  [[nodiscard]] Role role() const noexcept { return kernel.fusion.role; }
  [[nodiscard]] const ImageSpec& image() const { return std::get<ImageSpec>(spec); }
};

/// A graph in which every size and format is known, the conversions are inserted, and stages
/// without effect are removed.
struct ResolvedGraph {
  struct Output {
    std::string name;
    std::size_t value;  ///< No other output has this value, and it is never the frame.
    bool downloads;
    OutputKind kind;
  };

  static constexpr std::size_t frame = 0;

  /// Each value comes after its source. Some values may lead to no output.
  std::vector<Value> values;
  std::vector<Output> outputs;
  bool asks_for_upload = false;
  /// These are the names of the stages that were found to do nothing.
  std::vector<std::string> cancelled;
  std::vector<std::string> warnings;

  [[nodiscard]] const ImageSpec& input_of(std::size_t value) const {
    return values[values[value].source].image();
  }
  [[nodiscard]] const Output* output_of(std::size_t value) const;
};

/// Resolves a graph for one kind of frame. If `fuses` is set, a change of layout becomes part of
/// its tensor stage. Throws an `InputError` that names the stage.
[[nodiscard]] ResolvedGraph resolve_graph(const Device& device, const ImageSpec& frame,
                                          const GraphState& graph, bool fuses);

}  // namespace cugrab::detail
