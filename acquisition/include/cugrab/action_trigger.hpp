#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/camera.hpp"

namespace cugrab {

namespace detail {
class ActionGroup;
}

/// A camera obeys a GigE Vision action command if both keys equal its ActionDeviceKey and
/// ActionGroupKey, and the mask shares a bit with its ActionGroupMask.
struct ActionKeys {
  std::uint32_t device_key = 0;
  std::uint32_t group_key = 1;
  std::uint32_t group_mask = 1;
};

/// Gives a camera's acknowledgement of an action command.
enum class ActionStatus {
  accepted,    ///< The camera has acted, or has queued a scheduled action.
  late,        ///< The scheduled time had passed, so the camera has acted at once.
  no_clock,    ///< The camera's clock is not synchronized, so it has dropped the action.
  queue_full,  ///< Too many scheduled actions are waiting, so it has dropped this action.
  failed,      ///< The camera has reported another error. Some report a late action so.
  no_answer,   ///< The camera is away or has other keys, or the command or its answer was lost.
};

/// Returns a name such as "queue_full".
[[nodiscard]] std::string_view to_string(ActionStatus status);

struct ActionOptions {
  /// Without keys, the device key is random, so that no other cameras on the network fire.
  std::optional<ActionKeys> keys{};
  /// Firing waits at most this long for the acknowledgements.
  std::chrono::nanoseconds timeout = std::chrono::milliseconds(100);
};

/// Triggers several GigE Vision cameras with one action command, which is broadcast on each of
/// their subnets. A camera that is away delays the others by no more than the timeout, and gets its
/// keys back when it reconnects. The trigger keeps its cameras open. Only one thread may use it at
/// a time.
class ActionTrigger {
 public:
  /// Makes each camera's frames wait for an action, and gives it the keys. Throws `InputError` if a
  /// camera takes no action commands, or belongs to another `ActionTrigger`.
  explicit ActionTrigger(const std::vector<Camera*>& cameras, const ActionOptions& options = {});

  ActionTrigger(ActionTrigger&& other) noexcept;
  ActionTrigger& operator=(ActionTrigger&& other) noexcept;
  ActionTrigger(const ActionTrigger&) = delete;
  ActionTrigger& operator=(const ActionTrigger&) = delete;
  ~ActionTrigger();

  /// Fires now. Returns a status for each camera, in their order, which lasts until the next call.
  const std::vector<ActionStatus>& fire();
  /// Has the cameras fire when their common clock shows `camera_time`, and returns as soon as they
  /// have acknowledged that. It throws what `camera_time()` throws.
  const std::vector<ActionStatus>& fire_at(std::chrono::nanoseconds camera_time);

  /// Estimates what the cameras' common clock shows now, with the origin of
  /// `FrameInfo::camera_time`. The first call asks a camera, and throws `InputError` unless
  /// `synchronize_clocks` has locked one. From then on a thread keeps the estimate fresh.
  [[nodiscard]] std::chrono::nanoseconds camera_time();

  [[nodiscard]] ActionKeys keys() const noexcept;

 private:
  std::unique_ptr<detail::ActionGroup> group_;
};

struct ActionAnswer {
  std::string address;  ///< It is the IP address of the camera that has answered.
  ActionStatus status = ActionStatus::accepted;
};

/// Sends one action command to an IPv4 address, which may be a broadcast address, for cameras that
/// another program has set up. With `ticks`, the action is scheduled for that count of their clock.
/// Returns the answers that come within the timeout.
std::vector<ActionAnswer> send_action(
    const std::string& address, const ActionKeys& keys,
    std::optional<std::uint64_t> ticks = std::nullopt,
    std::chrono::nanoseconds timeout = std::chrono::milliseconds(100));

}  // namespace cugrab
