#pragma once

#include <variant>

#include "cugrab/internal/stage_list.hpp"
#include "cugrab/operation.hpp"

namespace cugrab::detail {

/// Runs the kernel of a planned stage outside a pipeline. The stage must give an image.
class PlannedOperation : public Operation {
 public:
  PlannedOperation(const Device& device, const ImageSpec& in, const StagePlan& plan)
      : Operation(plan.name, device, in, {std::get<ImageSpec>(plan.output), plan.kernel}) {}
};

}  // namespace cugrab::detail
