#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/internal/backend.hpp"
#include "cugrab/internal/cache.hpp"
#include "cugrab/internal/model_client.hpp"
#include "cugrab/internal/trace.hpp"
#include "fusion/fused_kernel.hpp"
#include "fusion/tune.hpp"
#include "run/issue.hpp"

namespace cugrab::detail {
namespace {

/// Throws `NoCompiler`.
PipelinePlan plan_kernels(const Device& device, const ImageSpec& frame, const GraphState& graph,
                          bool fuses, Cache& cache) {
  PipelinePlan plan{device, resolve_graph(device, frame, graph, fuses)};
  plan.steps = group(plan.resolved, fuses);
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (fuses) plan.fusion_note = load_fused_kernels(plan, cache);
  }
  return plan;
}

PipelinePlan fuse_if_possible(const Device& device, const ImageSpec& frame, const GraphState& graph,
                              const PipelineOptions& options, Cache& cache) {
  std::string reason = options.fuse ? "it needs a GPU" : "as asked";
  std::vector<std::string> warnings;
  if (options.fuse && device.is_gpu()) {
    try {
      return plan_kernels(device, frame, graph, true, cache);
    } catch (const NoCompiler& failure) {
      reason = failure.what();
      warnings.push_back("the pipeline runs unfused, which is slower: " + reason);
    }
  }
  PipelinePlan plan = plan_kernels(device, frame, graph, false, cache);
  plan.fusion_note = "off: " + reason;
  plan.warnings = std::move(warnings);
  return plan;
}

/// Chooses a route on which the frame crosses the bus only once. Having one reader also keeps a
/// second stream away from managed memory.
Route route_for(PipelinePlan& plan, Memory memory) {
  const auto reads_frame = [](const Step& step) { return step.from == ResolvedGraph::frame; };
  const auto because = [&](Route route, const char* note) {
    plan.input_note = note;
    return route;
  };
  if (!Internals::backend(plan.device)->has_memory_kinds() || memory == Memory::device) {
    return because(Route::on_device, "read in place");
  }
  if (memory == Memory::staged || plan.resolved.asks_for_upload) {
    return because(Route::upload, "uploaded, as asked");
  }
  if (std::count_if(plan.steps.begin(), plan.steps.end(), reads_frame) > 1) {
    return because(Route::upload, "uploaded, since several steps read it");
  }
  const Step& reader = *std::find_if(plan.steps.begin(), plan.steps.end(), reads_frame);
  if (reader.kind == Step::Kind::single && !plan.resolved.values[reader.to()].kernel.reads_once) {
    return because(Route::upload, "uploaded, since its reader goes over it more than once");
  }
  if (memory != Memory::automatic) return because(Route::in_place, "read in place, as asked");
  if (plan.device.is_gpu() && reader.kind != Step::Kind::user) return Route::measured;
  return plan.device.info().integrated ? because(Route::in_place, "read in place")
                                       : because(Route::upload, "uploaded");
}

void insert_upload(PipelinePlan& plan) {
  const Step upload = add_upload(plan.device, plan.resolved);
  for (Step& step : plan.steps) {
    if (step.from == ResolvedGraph::frame) step.from = upload.to();
  }
  plan.steps.insert(plan.steps.begin(), upload);
}

void send_tables(PipelinePlan& plan) {
  Stream stream(plan.device);
  for (Value& value : plan.resolved.values) {
    if (value.kernel.table) value.table = value.kernel.table->on(stream, Access::read);
  }
  stream.synchronize();
}

void connect_models(PipelinePlan& plan) {
  for (const Step& step : plan.steps) {
    if (step.kind != Step::Kind::model) continue;
    Value& value = plan.resolved.values[step.to()];
    value.client = std::make_shared<ModelClient>(value.model, value.model_options);
  }
}

void choose_launch(PipelinePlan& plan, const PipelineOptions& options) {
  std::size_t recordable = 0;
  std::string reason;
  for (const Step& step : plan.steps) {
    recordable += uses_copy_engine(plan.resolved, step) ? 0 : 1;
    const std::optional<UserKernel>& user = plan.resolved.values[step.to()].user;
    if (user && !user->replayable) reason = user->name + " is not replayable";
    if (step.kind == Step::Kind::model) reason = "a model is not replayable";
  }
  if (recordable < 2) reason = "one step gains nothing from a CUDA graph";
  if (!plan.device.is_gpu()) reason = "a CUDA graph needs a GPU";
  if (!options.cuda_graph) reason = "as asked";
  plan.uses_cuda_graph = reason.empty();
  plan.launch_note = plan.uses_cuda_graph ? "one CUDA graph" : "step by step: " + reason;
}

}  // namespace

PipelinePlan make_plan(const Device& device, const ImageSpec& frame, const GraphState& graph,
                       const PipelineOptions& options) {
  const TraceRange range("plan");
  if (graph.outputs.empty())
    throw InputError("the pipeline has no output. Call output() on a node.");
  static_cast<void>(device.resolve(options.memory));
  Cache cache(options.cache);
  PipelinePlan plan = fuse_if_possible(device, frame, graph, options, cache);
  for (const std::string& warning : plan.resolved.warnings) {
    const bool is_new = std::count(plan.warnings.begin(), plan.warnings.end(), warning) == 0;
    if (is_new) plan.warnings.push_back(warning);
  }
  send_tables(plan);
  Route route = route_for(plan, options.memory);
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (device.is_gpu()) route = tune(plan, route, cache);
  }
  if (route == Route::upload) insert_upload(plan);
  schedule(plan);
  connect_models(plan);
  choose_launch(plan, options);
  if (!cache.failure().empty()) {
    plan.warnings.push_back(fmt::format(
        "the pipeline will be slow to start again: {} Set CUGRAB_CACHE to a folder of your own.",
        cache.failure()));
  }
  return plan;
}

}  // namespace cugrab::detail
