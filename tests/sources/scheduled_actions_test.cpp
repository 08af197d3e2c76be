#include <algorithm>
#include <array>
#include <iostream>
#include <thread>

#include "support/rig.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

class ScheduledActions : public NetworkTest {};

/// Counts the sets of frame ids whose frames do not all answer the same action.
template <class Sets, class ActionOf>
std::size_t count_mismatched(const Sets& sets, const ActionOf& action_of) {
  return std::count_if(sets.begin(), sets.end(), [&](const auto& ids) {
    for (std::size_t i = 1; i < ids.size(); ++i) {
      if (action_of(i, ids[i]) != action_of(0, ids[0])) return true;
    }
    return false;
  });
}

// The matcher sees only timestamps. The truth comes from the ids: a camera's Nth frame answers the
// Nth action that it has queued.
TEST_F(ScheduledActions, NoSetIsMismatchedDespiteDriftAndLoss) {
  constexpr std::size_t action_count = 10'000;
  constexpr std::size_t camera_count = 4;
  constexpr auto spacing = 500us;
  constexpr auto lead = 100ms;
  std::array<std::optional<Rig>, camera_count> rigs;
  std::vector<Camera*> cameras;
  for (std::size_t i = 0; i < camera_count; ++i) {
    Camera& camera = rigs[i].emplace("sim-gige").camera;
    camera.set("Width", 32);
    camera.set("Height", 8);
    camera.set("SimSeed", i + 1);
    camera.set("SimClockOffset", 1000 * i);
    camera.set("SimClockDrift", 200.0 * static_cast<double>(i) - 300);
    camera.set("SimFrameLoss", 0.01);
    camera.set("SimPacketLoss", 0.01);
    cameras.push_back(&camera);
  }
  ASSERT_TRUE(synchronize_clocks(cameras));
  ActionTrigger trigger(cameras, {std::nullopt, 30s});
  std::vector<Acquisition*> acquisitions;
  acquisitions.reserve(camera_count);
  for (std::optional<Rig>& rig : rigs) acquisitions.push_back(&rig->start({}, {}, 1024));

  std::array<std::vector<std::size_t>, camera_count> queued;
  std::size_t late = 0;
  std::chrono::nanoseconds time = trigger.camera_time();
  std::atomic<bool> is_firing{true};
  std::thread firing([&] {
    for (std::size_t action = 0; action < action_count; ++action) {
      std::this_thread::sleep_for(time + spacing - lead - trigger.camera_time());
      time = std::max<std::chrono::nanoseconds>(time + spacing, trigger.camera_time() + lead / 2);
      const std::vector<ActionStatus>& statuses = trigger.fire_at(time);
      for (std::size_t i = 0; i < camera_count; ++i) {
        if (statuses[i] == ActionStatus::late) ++late;
        if (statuses[i] != ActionStatus::queue_full) queued[i].push_back(action);
      }
    }
    is_firing = false;
  });

  std::array<std::vector<std::uint64_t>, camera_count> delivered;
  const auto note = [&](std::size_t i, const Frame& frame) {
    delivered[i].push_back(frame.info().id);
  };
  FrameMatcher matcher(acquisitions, {MatchBy::time, 100us, true, note});
  std::vector<std::array<std::uint64_t, camera_count>> sets;
  for (std::vector<Frame> set; true;) {
    if (matcher.wait_for(500ms, set) != WaitStatus::frame) {
      if (is_firing) continue;
      break;
    }
    sets.push_back({set[0].info().id, set[1].info().id, set[2].info().id, set[3].info().id});
  }
  firing.join();

  const auto action_of = [&](std::size_t i, std::uint64_t id) { return queued[i].at(id - 1); };
  const std::size_t mismatched = count_mismatched(sets, action_of);
  std::vector<std::size_t> answers(action_count);
  for (std::size_t i = 0; i < camera_count; ++i) {
    for (const std::uint64_t id : delivered[i]) ++answers[action_of(i, id)];
  }
  const auto whole =
      static_cast<std::size_t>(std::count(answers.begin(), answers.end(), camera_count));
  std::cout << action_count << " actions, " << late << " late, " << whole << " with every frame, "
            << sets.size() << " sets, " << mismatched << " mismatched\n";
  EXPECT_EQ(mismatched, 0U);
  EXPECT_GE(sets.size() + late, whole);  // A late frame shows another moment, and has no partner.
  EXPECT_GT(sets.size(), action_count / 2);
  EXPECT_LT(sets.size(), action_count * 98 / 100);
}

}  // namespace
}  // namespace cugrab::test
