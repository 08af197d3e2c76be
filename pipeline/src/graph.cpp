#include "cugrab/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/shared_model.hpp"
#include "cugrab/internal/text.hpp"
#include "graph_state.hpp"

namespace cugrab {
namespace {

using detail::GraphState;
using detail::Stage;

constexpr std::size_t max_stages = 128;
constexpr std::size_t max_outputs = 16;

void require_name(std::string_view what, std::string_view name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  if (!name.empty() && name.size() <= 32 && name.find_first_not_of(allowed) == std::string::npos) {
    return;
  }
  throw InputError(fmt::format("'{}' cannot name {}. Use 1 to 32 letters, digits, _ and -.",
                               detail::abridged(name), what));
}

auto find_output(const GraphState& graph, std::string_view name) {
  return std::find_if(graph.outputs.begin(), graph.outputs.end(),
                      [&](const GraphState::Output& output) { return output.name == name; });
}

/// Throws `InputError` if the action cannot take what comes before it.
OutputKind result_kind(const Stage::Action& action, OutputKind before) {
  if (before == OutputKind::stats) {
    throw InputError("nothing can follow statistics. Branch off before them.");
  }
  if (std::holds_alternative<Stage::Download>(action)) return before;
  if (before == OutputKind::arrays) {
    throw InputError("nothing can follow a stage that gives arrays. Branch off before it.");
  }
  if (before == OutputKind::prediction || before == OutputKind::boxes) {
    throw InputError("nothing can follow a model. Branch off before it.");
  }
  if (std::holds_alternative<TensorLayout>(action)) {
    if (before == OutputKind::tensor) return before;
    throw InputError("layout takes a tensor. Put tensor before it.");
  }
  const auto* infer = std::get_if<Stage::Infer>(&action);
  if (infer != nullptr && !infer->detect) return OutputKind::prediction;
  if (before == OutputKind::tensor) {
    throw InputError(infer != nullptr
                         ? "it makes its own tensor. Leave tensor out."
                         : "it takes an image, so it cannot follow tensor. Put it before.");
  }
  if (infer != nullptr) return OutputKind::boxes;
  if (const auto* kernel = std::get_if<Stage::Kernel>(&action)) return kernel->gives;
  if (std::holds_alternative<TensorOptions>(action)) return OutputKind::tensor;
  return std::holds_alternative<Stage::Measure>(action) ? OutputKind::stats : OutputKind::image;
}

Stage model_stage(Stage::Infer infer) {
  const detail::InputFile must_be_readable(infer.model);
  detail::require_valid_batching(infer.loading);
  detail::require_onnx_runtime();
  return {0, Takes::anything, std::move(infer)};
}

}  // namespace

Graph::Node Graph::Node::append(Stage stage) const {
  stage.kind = result_kind(stage.action, graph_->stages[index_].kind);
  if (graph_->stages.size() > max_stages) {
    throw InputError(fmt::format("a pipeline has at most {} stages.", max_stages));
  }
  stage.source = index_;
  graph_->stages.push_back(std::move(stage));
  return {graph_, graph_->stages.size() - 1};
}

Graph::Node::Node(const Node& source, Stage stage) : Node(source.append(std::move(stage))) {}

Graph::Node Graph::Node::add(Takes takes, detail::MakeOperation make) const {
  const auto plan = [make = std::move(make)](const Device& device, const ImageSpec& in) {
    return detail::plan_of(make(device, in));
  };
  return append({0, takes, Stage::Kernel{plan, OutputKind::image}});
}

Graph::Node Graph::Node::then(UserKernel kernel) const {
  require_name("a kernel", kernel.name);
  const Takes takes = kernel.takes;
  return append({0, takes, std::move(kernel)});
}

Graph::Node Graph::Node::converted(Takes takes) const { return append({0, takes}); }

Graph::Node Graph::Node::tensor(const TensorOptions& options) const {
  return append({0, Takes::picture, options});
}

Graph::Node Graph::Node::layout(TensorLayout layout) const {
  return append({0, Takes::anything, layout});
}

Graph::Node Graph::Node::infer(const std::filesystem::path& model,
                               const ModelOptions& options) const {
  return append(model_stage({model, options, std::nullopt}));
}

Graph::Node Graph::Node::detect(const std::filesystem::path& model, const DetectOptions& options,
                                const ModelOptions& loading) const {
  return append(model_stage({model, loading, options}));
}

Graph::Node Graph::Node::blobs(const BlobOptions& options) const {
  // The text form refuses numbers far beyond any image's area.
  const auto area = [](int pixels) {
    return std::to_string(std::min<std::int64_t>(pixels, detail::max_image_pixels + 1));
  };
  return then("blobs", {{"min_area", area(options.min_area)},
                        {"max_area", area(options.max_area)},
                        {"connectivity", std::to_string(options.connectivity)},
                        {"limit", std::to_string(options.limit)}});
}

const detail::Stage& Graph::Node::stage() const { return graph_->stages[index_]; }

OutputKind Graph::Node::kind() const { return stage().kind; }

Graph::Node Graph::Node::source() const { return {graph_, graph_->stages[index_].source}; }

Graph::Node Graph::Node::upload() const { return append({0, Takes::anything, Stage::Upload{}}); }

Graph::Node Graph::Node::download() const {
  return append({0, Takes::anything, Stage::Download{}});
}

void detail::set_id(GraphState& graph, std::size_t stage, std::string_view id) {
  require_name("a stage", id);
  for (const Stage& other : graph.stages) {
    if (other.id == id) throw InputError(fmt::format("two stages have the id '{}'.", id));
  }
  graph.stages[stage].id = id;
}

Graph::Node Graph::Node::with_id(std::string_view id) const {
  detail::set_id(*graph_, index_, id);
  return *this;
}

void Graph::Node::output(std::string_view name) const {
  require_name("an output", name);
  if (find_output(*graph_, name) != graph_->outputs.end()) {
    throw InputError(fmt::format(
        "two outputs are named '{}'. Give each its own, as in 'a: gray; b: sobel | stats name=c'.",
        name));
  }
  if (graph_->outputs.size() == max_outputs) {
    throw InputError(fmt::format("a pipeline has at most {} outputs.", max_outputs));
  }
  graph_->outputs.push_back({std::string(name), index_});
}

void Graph::Node::stats(std::string_view name) const {
  append({0, Takes::unpacked, Stage::Measure{}}).output(name);
}

Graph::Graph() : state_(std::make_shared<GraphState>()) {}

Graph::Graph(const Graph& other) : state_(std::make_shared<GraphState>(*other.state_)) {}

Graph& Graph::operator=(const Graph& other) {
  if (this != &other) *this = Graph(other);
  return *this;
}

std::vector<Graph::Output> Graph::outputs() const {
  std::vector<Output> outputs;
  for (const auto& [name, index] : state_->outputs) {
    outputs.push_back({name, state_->stages[index].kind});
  }
  return outputs;
}

Graph::Node Graph::output(std::string_view name) {
  const auto found = find_output(*state_, name);
  if (found == state_->outputs.end()) {
    std::vector<std::string> names;
    for (const GraphState::Output& output : state_->outputs) names.push_back(output.name);
    throw InputError(fmt::format("the pipeline has no output '{}'. {}", detail::abridged(name),
                                 detail::advice(name, names)));
  }
  return {state_, found->stage};
}

Graph::Node Graph::remove_output(std::string_view name) {
  Node node = output(name);
  state_->outputs.erase(find_output(*state_, name));
  return node;
}

}  // namespace cugrab
