#pragma once

#include <memory>
#include <string_view>

#include "cugrab/detail/internals.hpp"
#include "cugrab/graph.hpp"

namespace cugrab {

namespace detail {
struct ConditionState;
}

/// A test of one frame's results, such as "blobs.count != 6 || stats.mean < 20". It has the
/// operators and functions of the `map` stage, in double precision. Each value is an output's name,
/// a point and a field.
///
/// - Statistics: minimum, maximum, mean, sharpness; and red, green and blue for a colour image
/// - Blobs: count, overflow, total_area, largest_area, smallest_area, mean_area
/// - Boxes: count, best_score
///
/// The areas and the score are 0 if nothing was found. Past the limit of `blobs`, the areas cover
/// only the blobs in the list, and the log gets one warning.
///
/// A condition is safe to use from any thread. It does not refer to the graph afterwards.
class Condition {
 public:
  /// Throws `InputError`, with the position, for bad syntax or a value that the graph lacks.
  Condition(std::string_view text, const Graph& graph);

  /// Waits for the outputs that the condition reads, and returns whether it holds. It allocates
  /// nothing, except to decode boxes. Throws `InputError` if it needs a colour of a gray image.
  [[nodiscard]] bool operator()(const Results& results) const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] const detail::ConditionState& state() const noexcept { return *state_; }

  std::shared_ptr<const detail::ConditionState> state_;
};

}  // namespace cugrab
