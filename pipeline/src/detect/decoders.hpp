#pragma once

#include <vector>

#include "cugrab/boxes.hpp"

namespace cugrab::detail {

constexpr int max_candidates = 4096;

/// Checks the options against a model's outputs, and settles whatever they leave open. Throws
/// `InputError`.
[[nodiscard]] DetectOptions settled(DetectOptions options, const std::vector<ArraySpec>& arrays,
                                    Size input);

/// Every box that reaches the threshold. The options must be settled.
[[nodiscard]] std::vector<Box> candidates(const Prediction& prediction, Size input,
                                          const DetectOptions& options);

}  // namespace cugrab::detail
