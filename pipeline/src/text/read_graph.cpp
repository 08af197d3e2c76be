#include "cugrab/graph.hpp"
#include "graph_state.hpp"
#include "text/add_stage.hpp"
#include "text/syntax.hpp"

namespace cugrab {
namespace {

using detail::Branch;
using detail::StageText;

bool gives_stats(const StageText& stage) {
  const detail::StageDef* definition = detail::find_operation_stage(stage.name());
  return definition != nullptr && definition->gives == detail::Gives::stats;
}

/// Arrays are named after the stage that makes them, and any other output after its kind.
std::string usual_name(Graph::Node node) {
  if (node.kind() != OutputKind::arrays) return std::string(to_string(node.kind()));
  while (node.source().kind() == OutputKind::arrays) node = node.source();
  return detail::find_operation_stage(detail::Internals::stage(node).text->name())->name;
}

void add_branches(const Graph::Node& root, std::vector<Branch> branches, bool has_others) {
  has_others |= branches.size() > 1;
  for (Branch& branch : branches) {
    // A branch that ends in `stats` gives no image, unless the branch is the whole pipeline.
    const bool is_for_stats =
        has_others && branch.branches.empty() && gives_stats(branch.stages.back());
    if (is_for_stats && !branch.name.empty())
      branch.stages.back().add_option("name=" + branch.name);

    Graph::Node node = root;
    for (const StageText& stage : branch.stages) node = detail::add_stage(node, stage);
    if (!branch.branches.empty()) {
      add_branches(node, std::move(branch.branches), has_others);
    } else if (!is_for_stats) {
      node.output(branch.name.empty() ? usual_name(node) : branch.name);
    }
  }
}

}  // namespace

Graph::Graph(std::string_view text) : Graph() {
  add_branches(input(), detail::parse_branches(text), false);
}

Graph::Node Graph::Node::then(std::string_view stages) const {
  Node node = *this;
  for (const StageText& stage : detail::parse_stages(stages)) node = detail::add_stage(node, stage);
  return node;
}

Graph::Node Graph::Node::then(std::string_view stage,
                              const std::map<std::string, std::string>& options) const {
  StageText text(std::string(stage), graph_->stages.size());
  for (const auto& [name, value] : options) text.add_option(std::string(name).append("=" + value));
  return detail::add_stage(*this, text);
}

}  // namespace cugrab
