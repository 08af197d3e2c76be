#pragma once

#include "cugrab/internal/job.hpp"

namespace cugrab::detail {

/// The sums of an image's red, green and blue samples.
struct ColourSums {
  unsigned long long of[3];
};

/// Enqueues a pass that adds up the job's RGB input. If `gray` has data, the pass also stores the
/// input's luma there.
void enqueue_colour_sums(const Job& job, int sample_bytes, ColourSums* sums, const Plane& gray);

}  // namespace cugrab::detail
