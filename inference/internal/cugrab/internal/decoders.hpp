#pragma once

#include <optional>
#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/internal/model_metadata.hpp"
#include "cugrab/internal/outline.hpp"

namespace cugrab::detail {

constexpr int max_candidates = 4096;

struct Candidate {
  Box box;
  std::optional<Outline> outline{};  ///< Only an oriented box has an outline.
  std::size_t proposal = 0;          ///< This is the box's place in a YOLO model's output.
};

/// Checks the options against a model's outputs, and returns them with the decoder and the
/// threshold resolved. Throws `InputError`.
[[nodiscard]] DetectOptions settled(DetectOptions options, const std::vector<ArraySpec>& arrays,
                                    Size input, const ModelMetadata& metadata);

/// Returns every box that reaches the threshold. `options` must come from `settled`. Throws
/// `InputError` if the values cannot mean what the decoder assumes, as with a score above 1.
[[nodiscard]] std::vector<Candidate> candidates(const Prediction& prediction, Size input,
                                                const DetectOptions& options,
                                                const ModelMetadata& metadata);

/// Returns the candidates that `decode_boxes` keeps, in its order.
[[nodiscard]] std::vector<Candidate> kept_candidates(const Prediction& prediction, Size input,
                                                     const DetectOptions& options);

/// Returns the metadata of the model that filled the prediction, or else empty metadata.
[[nodiscard]] const ModelMetadata& metadata_of(const Prediction& prediction);

}  // namespace cugrab::detail
