#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/condition.hpp"
#include "cugrab/frame.hpp"
#include "cugrab/internal/signaller.hpp"
#include "cugrab/result_pool.hpp"
#include "cugrab/run_report.hpp"

namespace cugrab::detail {

/// Tests a runner's condition on each frame, and passes the outcome to the camera's outputs. Only
/// `add_counts` may be called from another thread.
class Decider : Immovable {
 public:
  /// Throws `InputError` for a wrong condition or output. The camera must outlive this.
  Decider(std::string_view condition, const std::vector<std::string>& signals, const Graph& graph,
          Camera& camera, const Device& device);

  /// Throws `InputError` if the condition reads a colour's mean where this pipeline, which was made
  /// from `graph` with `options`, measures a gray image.
  void require_colours(const Graph& graph, const Pipeline& pipeline, PipelineOptions options) const;

  void start();
  /// Returns whether the condition holds.
  [[nodiscard]] bool decide(const Frame& frame, const ResultLease& results);
  void finish();

  void add_counts(RunReport& report);

 private:
  Condition condition_;
  Results no_results_;  ///< These stand in for the results of a graph without outputs.
  std::optional<Signaller> signaller_;
  std::atomic<std::uint64_t> selected_{0};
};

}  // namespace cugrab::detail
