#pragma once

#include <vector>

#include "cugrab/pipeline.hpp"

// These functions serve the callers that run several pipelines on a set of frames.
namespace cugrab::detail {

/// These are the two halves of a call of the pipeline with a stream. Begin every frame of a set
/// before you end any, so that the frames can form a batch or a pair.
void begin_frame(Pipeline& pipeline, const InputImage& in, Results& out, Stream& stream);
void end_frame(Pipeline& pipeline);

/// Returns whether the pipeline has a model with two inputs.
[[nodiscard]] bool takes_pairs(const Pipeline& pipeline);
/// Pairs the pipelines that have such a model, in their order, and throws `InputError` unless there
/// are two of them or none.
void pair_among(const std::vector<Pipeline*>& pipelines);
/// Gives a new plan of the same graph the place of `earlier` in its pair.
void take_over_pairs(Pipeline& later, const Pipeline& earlier);

/// Call this once all pipelines are planned and paired, so that their first batch is not slow.
/// Throws `InputError` if a model takes a pair and the pipeline has no partner.
void prepare_models(Pipeline& pipeline);

}  // namespace cugrab::detail
