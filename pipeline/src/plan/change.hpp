#pragma once

#include <string_view>

#include "plan/plan.hpp"

// Changing a stage's constants between frames. All throw `InputError`, with nothing changed.
namespace cugrab::detail {

/// The value that `id` names.
[[nodiscard]] std::size_t find_stage(const PipelinePlan& plan, std::string_view id);
void change_operation(PipelinePlan& plan, std::string_view id, const Operation& operation);
void change_options(PipelinePlan& plan, std::string_view id, std::string_view options);

}  // namespace cugrab::detail
