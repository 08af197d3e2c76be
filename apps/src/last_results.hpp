#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "cugrab/result_sink.hpp"
#include "grab_report.hpp"

namespace cugrab::app {

/// A sink that keeps the last frame's statistics, boxes and blobs for the summary.
class LastResults final : public ResultSink {
 public:
  [[nodiscard]] static bool is_needed(const Graph& graph) {
    const std::vector<Graph::Output> outputs = graph.outputs();
    return std::any_of(outputs.begin(), outputs.end(), [](const Graph::Output& output) {
      return output.kind == OutputKind::stats || output.kind == OutputKind::boxes ||
             output.kind == OutputKind::arrays;
    });
  }

  void prepare(const Camera& /*camera*/, const Pipeline& pipeline) override {
    outputs_ = pipeline.outputs();
  }

  void take(const Frame& /*frame*/, const ResultLease& results) override { last_ = results; }

  void finish() override {
    if (!last_) return;
    for (const OutputInfo& output : outputs_) {
      const std::string& name = output.name;
      if (output.kind == OutputKind::stats) values_.stats.emplace_back(name, last_->stats(name));
      if (output.kind == OutputKind::boxes) values_.boxes.emplace_back(name, last_->objects(name));
      if (output.kind == OutputKind::arrays) values_.blobs.emplace_back(name, last_->blobs(name));
    }
  }

  /// Call this only when the run is over.
  [[nodiscard]] const LastValues& values() const noexcept { return values_; }

 private:
  std::vector<OutputInfo> outputs_;
  ResultLease last_;
  LastValues values_;
};

}  // namespace cugrab::app
