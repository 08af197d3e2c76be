#include "cugrab/internal/decider.hpp"

#include "condition_state.hpp"
#include "cugrab/internal/stats_input.hpp"

namespace cugrab::detail {

Decider::Decider(std::string_view condition, const std::vector<std::string>& signals,
                 const Graph& graph, Camera& camera, const Device& device)
    : condition_(condition, graph), no_results_(device, {}) {
  if (!signals.empty()) signaller_.emplace(camera, signals);
}

void Decider::require_colours(const Graph& graph, const Pipeline& pipeline,
                              PipelineOptions options) const {
  // A pipeline tells the formats of its outputs only, so this plans one whose outputs are the
  // measured images. It never runs.
  Graph measured = graph;
  for (const Graph::Output& output : graph.outputs()) {
    const Graph::Node node = measured.remove_output(output.name);
    for (const ConditionState::Reading& reading : Internals::state(condition_).readings) {
      if (!reading.needs_colour || reading.output.name != output.name) continue;
      node.source().converted(Takes::unpacked).output(output.name);
    }
  }
  if (measured.outputs().empty()) return;
  options.fuse = false;
  options.depth = 1;
  const Pipeline planned(pipeline.device(), pipeline.input(), measured, options);
  for (const OutputInfo& output : planned.outputs()) {
    if (output.image && !has_colour_means(output.image->format)) throw colour_of_gray(output.name);
  }
}

void Decider::start() {
  if (signaller_) signaller_->start();
}

bool Decider::decide(const Frame& frame, const ResultLease& results) {
  const bool holds = condition_(results ? *results : no_results_);
  if (holds) ++selected_;
  if (signaller_) signaller_->set(holds, frame.info().connection);
  return holds;
}

void Decider::finish() {
  if (signaller_) signaller_->finish();
}

void Decider::add_counts(RunReport& report) {
  report.selected = selected_.load();
  if (signaller_) report.unsignalled = signaller_->missed();
}

}  // namespace cugrab::detail
