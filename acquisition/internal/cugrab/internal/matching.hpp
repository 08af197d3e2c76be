#pragma once

#include <vector>

#include "cugrab/frame_matcher.hpp"

namespace cugrab::detail {

/// Throws `InputError` if the options cannot give right sets from these cameras. A `FrameMatcher`
/// makes the same check, but only when the acquisitions exist.
void require_matchable(const std::vector<const Camera*>& cameras, const MatchOptions& options);

/// Gives up every waiting frame but each camera's newest, while a missing camera prevents sets. The
/// matcher still sees the frames, so that a replay of their recording finds the same sets.
void pass_over_waiting(FrameMatcher& matcher);

}  // namespace cugrab::detail
