#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"

namespace cugrab {

/// Describes a camera's part in the Precision Time Protocol (PTP, IEEE 1588) at one moment.
struct PtpState {
  std::string status;  ///< It is the camera's own word, such as "Listening", "Slave" or "Master".
  /// The camera is a master, or a slave whose clock has settled.
  bool is_locked = false;
  /// This is how far the clock is ahead of its master's. It is empty if the camera does not say.
  std::optional<std::chrono::nanoseconds> offset{};
};

struct PtpOptions {
  std::chrono::nanoseconds timeout = std::chrono::seconds(60);
  /// This is called with the cameras' states ten times a second, on the caller's thread. If it
  /// returns false, the wait ends at once. Its exceptions reach the caller.
  std::function<bool(const std::vector<PtpState>&)> keep_going{};
};

/// Reads a camera's state, under whichever names its maker uses. Throws `InputError` if the camera
/// has no PTP.
[[nodiscard]] PtpState ptp_state(const Camera& camera);

/// Enables PTP, and blocks until all the cameras are locked and their clocks agree. Returns false
/// if `keep_going` has ended the wait. Call it before the cameras stream, since their clocks jump.
/// A camera that reconnects gets PTP back with its other settings, and locks again by itself.
///
/// If a camera has no PTP, it throws `InputError` and changes nothing. After the timeout it throws
/// `CameraError`, which gives each camera's state.
bool synchronize_clocks(const std::vector<Camera*>& cameras, const PtpOptions& options = {});

}  // namespace cugrab
