#pragma once

#include "cugrab/sobel.hpp"
#include "job.hpp"

// The GPU halves of the operations. A build without CUDA declares them and never calls them.
namespace cugrab::detail::gpu {

constexpr bool is_built = CUGRAB_HAS_CUDA != 0;

/// Widths are in bytes.
void copy(const Job& job);
void gray(const Job& job, int depth);
void sobel(const Job& job, int depth, Norm norm);

}  // namespace cugrab::detail::gpu
