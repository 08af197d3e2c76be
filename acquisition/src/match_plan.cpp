#include "match_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/error.hpp"
#include "cugrab/internal/matching.hpp"

namespace cugrab::detail {
namespace {

using Origin = Timeline::Origin;

struct Member {
  std::string id;
  bool is_live = true;
  Timeline timeline{};
  std::optional<std::uint64_t> length{};
};

/// A live camera is not asked, because it may be away.
Member member_of(CameraState& camera) {
  if (camera.is_live()) return {camera.info().id};
  return camera.use([&](const auto& source, SettingsKeeper&) {
    return Member{camera.info().id, false, source->timeline(), source->length()};
  });
}

template <class Condition>
const Member* first_member(const std::vector<Member>& members, const Condition& condition) {
  const auto found = std::find_if(members.begin(), members.end(), condition);
  return found == members.end() ? nullptr : &*found;
}

const Member* first_from(const std::vector<Member>& members, Origin origin) {
  return first_member(members, [&](const Member& each) { return each.timeline.origin == origin; });
}

void require_same_pace(const std::vector<Member>& members) {
  const Member* live = first_member(members, [](const Member& each) { return each.is_live; });
  const Member* stored = first_member(members, [](const Member& each) {
    return each.timeline.recorded || each.timeline.origin == Origin::untimed;
  });
  if (live == nullptr || stored == nullptr) return;
  throw InputError(fmt::format(
      "'{}' cannot be matched with live cameras such as '{}', because it does not show the present "
      "moment. Show its images on the camera sim, with SimImages=PATH.",
      stored->id, live->id));
}

/// Returns why the arrival times cannot be compared, or nothing if they can.
std::string why_apart(const std::vector<Member>& members, std::chrono::nanoseconds tolerance) {
  for (const Member& early : members) {
    if (!early.timeline.recorded) continue;
    const Member* late = first_member(members, [&](const Member& each) {
      return !each.timeline.recorded ||
             each.timeline.recorded->first - early.timeline.recorded->last > tolerance;
    });
    if (late != nullptr) {
      return fmt::format("'{}' and '{}' were not recorded at the same time", early.id, late->id);
    }
  }
  return {};
}

std::string unequal_lengths(const std::vector<Member>& members) {
  const Member* one = first_member(members, [](const Member& each) { return each.length; });
  const Member* other = first_member(
      members, [&](const Member& each) { return each.length && each.length != one->length; });
  if (other == nullptr) return {};
  return fmt::format(
      "'{}' has {} frames and '{}' has {}. A missing frame would shift every later set.", one->id,
      *one->length, other->id, *other->length);
}

}  // namespace

MatchPlan plan_matching(const std::vector<CameraState*>& cameras, const MatchOptions& options) {
  if (options.tolerance.count() < 0) throw InputError("a matcher's tolerance cannot be negative.");
  if (cameras.size() < 2) return {};
  std::vector<Member> members;
  members.reserve(cameras.size());
  for (CameraState* camera : cameras) members.push_back(member_of(*camera));
  require_same_pace(members);

  const bool is_by_count = options.by == MatchBy::count;
  if (const Member* untimed = first_from(members, Origin::untimed)) {
    if (is_by_count) return {true, unequal_lengths(members)};
    throw InputError(fmt::format(
        "'{}' does not say when its frames were taken, so it cannot be matched by time. Match by "
        "count.",
        untimed->id));
  }
  if (options.synchronized_clocks) return {};
  if (const Member* copy = first_from(members, Origin::replay)) {
    throw InputError(
        fmt::format("'{}' was recorded from a recording, and has lost its frames' arrival times. "
                    "Match the original recordings.",
                    copy->id));
  }
  const auto is_pushed = [](const Member& each) { return each.timeline.origin == Origin::pushed; };
  if (is_by_count && std::all_of(members.begin(), members.end(), is_pushed)) return {true};
  const std::string apart = why_apart(members, options.tolerance);
  if (apart.empty()) return {};
  if (is_by_count) return {true, apart + ", so they are counted from their first frames."};
  throw InputError(apart + ", so they cannot be matched by time. Match by count.");
}

void require_matchable(const std::vector<const Camera*>& cameras, const MatchOptions& options) {
  std::vector<CameraState*> states;
  states.reserve(cameras.size());
  for (const Camera* camera : cameras) states.push_back(&Internals::state(*camera));
  static_cast<void>(plan_matching(states, options));
}

}  // namespace cugrab::detail
