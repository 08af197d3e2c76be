#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "cugrab/pipeline.hpp"

namespace cugrab::app::benchmarks {

/// Stands for a frame's results in a comparison. It has a hash for each row of an image, and for
/// each other output or array.
using Digest = std::vector<std::size_t>;

[[nodiscard]] Digest digest_of(const ImageView& image);

/// Waits for the results, and returns their digest.
[[nodiscard]] Digest digest_of(const std::vector<OutputInfo>& outputs, const Results& results);

/// Runs a graph on the CPU device, and returns the digest of its results.
[[nodiscard]] Digest digest_on_cpu(const Graph& graph, const ImageView& in);

}  // namespace cugrab::app::benchmarks
