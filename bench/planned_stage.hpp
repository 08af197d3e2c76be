#pragma once

#include <optional>
#include <string>

#include "cugrab/operation.hpp"

namespace cugrab::app::benchmarks {

/// Prepares the operation that one stage's text names, without a pipeline. Returns nothing for a
/// stage that is not an operation from an image to an image.
[[nodiscard]] std::optional<Operation> plan_stage(const Device& device, const ImageSpec& in,
                                                  const std::string& text);

}  // namespace cugrab::app::benchmarks
