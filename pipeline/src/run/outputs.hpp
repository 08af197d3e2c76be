#pragma once

#include "plan/plan.hpp"

// How a plan's outputs meet the `Results` that hold them, in the same order.
namespace cugrab::detail {

[[nodiscard]] std::vector<OutputInfo> describe_outputs(const Flow& flow);

[[nodiscard]] bool suits(const PipelinePlan& plan, Results& results);
/// Throws `InputError` unless the plan can go from that frame to those results.
void require_suitable(const PipelinePlan& plan, const ImageView& frame, Results& results);

/// Of an entry that suits `spec`.
[[nodiscard]] BufferState& buffer_of(ResultEntry& entry, const Spec& spec);
/// Frees results that are ready from their stream, which goes on to other frames. Then throws what
/// a model has left in them.
void settle(const Flow& flow, Results& results);

}  // namespace cugrab::detail
