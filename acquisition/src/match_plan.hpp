#pragma once

#include <string>
#include <vector>

#include "camera_state.hpp"
#include "cugrab/frame_matcher.hpp"

namespace cugrab::detail {

struct MatchPlan {
  /// The first frames make the first set, so no times are needed to line the counts up.
  bool counts_from_start = false;
  std::string warning{};  ///< It is empty if there is nothing to doubt.
};

/// Decides from the cameras' timelines how their frames line up. Throws `InputError` if the options
/// cannot give right sets.
[[nodiscard]] MatchPlan plan_matching(const std::vector<CameraState*>& cameras,
                                      const MatchOptions& options);

}  // namespace cugrab::detail
