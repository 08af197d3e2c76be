#include "plan/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "cugrab/internal/text.hpp"
#include "text/add_stage.hpp"
#include "text/syntax.hpp"

namespace cugrab::detail {
namespace {

[[noreturn]] void refuse(std::string_view id) {
  throw InputError(fmt::format("that change to '{}' needs another plan. Make a new pipeline.", id));
}

/// Returns whether the plan that was made for `value` also suits the changed kernel.
bool suits_plan(const Value& value, const StagePlan& changed) {
  const Prepared& a = value.kernel;
  const Prepared& b = changed.kernel;
  const auto place = [](const Rect& r) { return std::tie(r.x, r.y, r.width, r.height); };
  const auto fused_code = [](const Prepared& kernel) {
    const Fusion& fusion = kernel.fusion;
    return fusion.type_name != nullptr ? fusion.type_name(kernel.constants.data()) : "";
  };
  if (output_spec(changed) != value.spec || a.table || b.table) return false;
  if (a.passes != b.passes || a.workspace_bytes < b.workspace_bytes) return false;
  // The plan maps boxes back through the geometry that the stage had when it was planned.
  if (a.to_input != b.to_input || place(a.fusion.part) != place(b.fusion.part)) return false;
  if (a.fusion.role != b.fusion.role || fused_code(a) != fused_code(b)) return false;
  // A stage that is never fused may go over to another of its operation's kernels.
  return a.enqueue == b.enqueue || (a.fusion.role == Role::none && value.name == changed.name);
}

/// Returns the options that the kernel has now. The stage's text is not enough, because the stage
/// may have been made or replaced in C++.
StageText present_options(const Value& value) {
  StageText text(value.name, 0);
  for (const auto& [name, number, word] : value.kernel.options) {
    if (name == nullptr) break;
    text.add_option(word != nullptr ? fmt::format("{}={}", name, word)
                                    : fmt::format("{}={}", name, number));
  }
  return text;
}

}  // namespace

std::size_t find_stage(const PipelinePlan& plan, std::string_view id) {
  const std::vector<Value>& values = plan.resolved.values;
  const auto has_id = [&](const Value& value) { return !id.empty() && value.id == id; };
  const auto found = std::find_if(values.begin(), values.end(), has_id);
  if (found == values.end()) {
    std::vector<std::string> ids;
    for (const Value& value : values) {
      if (!value.id.empty()) ids.push_back(value.id);
    }
    throw InputError(fmt::format("the plan has no stage '{}'. {}", abridged(id),
                                 ids.empty() ? "It has none to set." : advice(id, ids)));
  }
  if (std::any_of(found + 1, values.end(), has_id)) {
    throw InputError(fmt::format("several stages are called '{}'. Give each its own id=.", id));
  }
  const auto index = static_cast<std::size_t>(found - values.begin());
  const ResolvedGraph::Output* output = plan.resolved.output_of(index);
  const bool is_stats = output != nullptr && output->kind == OutputKind::stats;
  if (found->follows_crop) refuse(id);
  if (found->user || found->model || is_stats || std::holds_alternative<TensorSpec>(found->spec))
    refuse(id);
  return index;
}

void change_kernel(PipelinePlan& plan, std::string_view id, const StagePlan& changed) {
  Value& value = plan.resolved.values[find_stage(plan, id)];
  if (!suits_plan(value, changed)) refuse(id);
  const std::size_t reserved_bytes = value.kernel.workspace_bytes;
  value.kernel = changed.kernel;
  value.kernel.workspace_bytes = reserved_bytes;
  if (value.trace) value.kernel.set_trace(value.kernel.constants.data(), *value.trace);
  ++value.revision;
}

void change_options(PipelinePlan& plan, std::string_view id, std::string_view options) {
  const std::size_t index = find_stage(plan, id);
  Value& value = plan.resolved.values[index];
  const std::vector<StageText> given = parse_stages(fmt::format("{} {}", value.name, options));
  if (given.size() > 1) refuse(id);
  StageText text = value.text.value_or(StageText(value.name, index));
  text.update(present_options(value));
  text.update(given.front());

  Graph graph;
  const Stage& stage = Internals::stage(add_stage(graph.input(), text));
  const auto* kernel = std::get_if<Stage::Kernel>(&stage.action);
  if (kernel == nullptr) refuse(id);
  change_kernel(plan, id, kernel->plan(plan.device, plan.resolved.input_of(index)));
  value.text = std::move(text);
}

}  // namespace cugrab::detail
