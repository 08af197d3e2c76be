#pragma once

#include "plan/step.hpp"

// Enqueueing one step, wherever its planes lie.
namespace cugrab::detail {

/// Adds the uploaded frame to the values, and returns the step that makes it.
[[nodiscard]] Step add_upload(const Device& device, Flow& flow);

/// Whether it is an upload that is too large for a kernel. A CUDA graph cannot follow such a copy
/// from one pitch to another, so it goes just before.
[[nodiscard]] bool uses_copy_engine(const Flow& flow, const Step& step);

/// What the step sees of the value that it reads.
[[nodiscard]] Plane viewed(const Plane& whole, const Flow& flow, const Step& step);

/// Any but a user's, on the job's stream, or into its recorder.
void issue(const Flow& flow, const Step& step, Job job);

/// Calls a user's `launch` with its GPU current, and reports a launch that CUDA refused.
void launch_user_kernel(const UserKernel& kernel, const ImageView& in, const ImageView& out,
                        Stream& stream);

}  // namespace cugrab::detail
