#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/internal/array_layout.hpp"
#include "cugrab/prediction.hpp"

namespace cugrab::detail {

struct Detection;
struct ModelMetadata;

struct PredictionState {
  std::vector<ArraySpec> arrays;
  std::vector<std::size_t> offsets;
  /// The model's run sets this, so read it only after waiting for the buffer.
  std::exception_ptr failure;
  /// This is null unless a `detect` stage has filled the prediction.
  std::shared_ptr<const Detection> detection;
  Buffer buffer;
  /// This is null until a model has filled the prediction.
  std::shared_ptr<const ModelMetadata> metadata{};
};

/// Decodes a `detect` stage's prediction, and returns the boxes in the frame's pixels.
[[nodiscard]] std::vector<Box> boxes_in_frame(const Prediction& prediction);

}  // namespace cugrab::detail
