#include "plan/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "cugrab/internal/text.hpp"
#include "text/stage_table.hpp"
#include "text/syntax.hpp"

namespace cugrab::detail {
namespace {

[[noreturn]] void refuse(std::string_view id) {
  throw InputError(fmt::format("that change to '{}' needs another plan. Make a new pipeline.", id));
}

/// Whether the two differ only in the numbers that travel with a launch.
bool is_same_code(const Prepared& a, const Prepared& b) {
  const Role role = a.fusion.role;
  const auto place = [](const Rect& r) { return std::tie(r.x, r.y, r.width, r.height); };
  if (a.enqueue != b.enqueue || role != b.fusion.role || a.table) return false;
  if (place(a.fusion.part) != place(b.fusion.part)) return false;
  return role != Role::formula ||
         a.fusion.type_name(a.constants.data()) == b.fusion.type_name(b.constants.data());
}

}  // namespace

std::size_t find_stage(const PipelinePlan& plan, std::string_view id) {
  const std::vector<Value>& values = plan.flow.values;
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
  if (found->user || !std::holds_alternative<ImageSpec>(found->spec)) refuse(id);
  return static_cast<std::size_t>(found - values.begin());
}

void change_operation(PipelinePlan& plan, std::string_view id, const Operation& operation) {
  Value& value = plan.flow.values[find_stage(plan, id)];
  const Prepared& kernel = operation.launcher().kernel();
  if (operation.output() != value.image() || !is_same_code(value.kernel, kernel)) refuse(id);
  value.kernel = kernel;
  ++value.revision;
}

void change_options(PipelinePlan& plan, std::string_view id, std::string_view options) {
  const std::size_t index = find_stage(plan, id);
  Value& value = plan.flow.values[index];
  const std::vector<StageText> given = parse_stages(fmt::format("{} {}", value.name, options));
  if (given.size() > 1) refuse(id);
  StageText text = value.text.value_or(StageText(value.name, index));
  text.update(given.front());

  Graph graph;
  const Stage& stage = add_stage(graph.input(), text).stage();
  const auto* make = std::get_if<MakeOperation>(&stage.action);
  if (make == nullptr) refuse(id);
  change_operation(plan, id, (*make)(plan.device, plan.flow.input_of(index)));
  value.text = std::move(text);
}

}  // namespace cugrab::detail
