#include "text/add_stage.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/image_file.hpp"
#include "cugrab/internal/array_file.hpp"
#include "cugrab/internal/graph_files.hpp"
#include "cugrab/internal/stage_list.hpp"
#include "cugrab/internal/text.hpp"
#include "graph_state.hpp"
#include "text/graph_stages.hpp"

namespace cugrab::detail {
namespace {

Graph::Node add_operation(const Graph::Node& after, const StageDef& definition,
                          const OptionValues& values) {
  BoundStage bound = definition.bind != nullptr ? definition.bind(values) : BoundStage{};
  if (const auto* stats = std::get_if<StatsOutput>(&bound.action)) {
    after.stats(stats->name);
    return after;
  }
  Stage stage{0, bound.takes.value_or(definition.takes)};
  stage.warnings = std::move(bound.warnings);
  if (const auto* tensor = std::get_if<TensorOptions>(&bound.action)) stage.action = *tensor;
  if (const auto* planner = std::get_if<Planner>(&bound.action)) {
    const bool gives_arrays = definition.gives == Gives::arrays;
    stage.action = Stage::Kernel{*planner, gives_arrays ? OutputKind::arrays : OutputKind::image};
  }
  return Internals::make<Graph::Node>(after, std::move(stage));
}

/// Checks the options, calls `add` with their values, and notes the text on the stage that `add`
/// has made.
template <class Add>
Graph::Node add_from_text(const Graph::Node& after, const StageText& text,
                          const StageDef& definition, const Add& add) {
  return about(text.label(), [&] {
    const OptionValues values(
        definition.options, text, [](const std::string& path) { return read_image(path); },
        read_positions);
    GraphState& graph = Internals::graph(after);
    const std::size_t count = graph.stages.size();
    Graph::Node node = add(after, values);
    if (graph.stages.size() == count) return node;
    // The new stage is the graph's last. After `stats`, it is not the node that is returned.
    graph.stages.back().text = text;
    graph.stages.back().files = values.files();
    if (text.has("id")) set_id(graph, graph.stages.size() - 1, text.text("id"));
    return node;
  });
}

}  // namespace

const StageDef* find_operation_stage(std::string_view name) {
  for (const StageDef& stage : operation_stages()) {
    if (equal_ignoring_case(stage.name, name)) return &stage;
  }
  return nullptr;
}

Graph::Node add_stage(const Graph::Node& after, const StageText& text, const StageDef& definition) {
  return add_from_text(after, text, definition,
                       [&](const Graph::Node& node, const OptionValues& values) {
                         return add_operation(node, definition, values);
                       });
}

Graph::Node add_stage(const Graph::Node& after, const StageText& text) {
  if (const StageDef* stage = find_operation_stage(text.name()))
    return add_stage(after, text, *stage);
  for (const auto& [definition, add] : graph_stages()) {
    if (equal_ignoring_case(definition.name, text.name()))
      return add_from_text(after, text, definition, add);
  }
  std::vector<std::string> names;
  for (const StageDef& stage : all_stages()) names.push_back(stage.name);
  throw InputError(fmt::format("{}: '{}' is an unknown stage. {}", text.label(),
                               abridged(text.name()), advice(text.name(), names)));
}

std::vector<std::string> files_read_by(const Graph& graph) {
  std::vector<std::string> files;
  for (const Stage& stage : Internals::state(graph).stages) {
    files.insert(files.end(), stage.files.begin(), stage.files.end());
  }
  return files;
}

}  // namespace cugrab::detail
