#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"

namespace cugrab {

namespace detail {
class MessageChannel;
}

/// Holds a GenICam event that a camera has sent, such as the end of an exposure. A `CameraEvent`,
/// in contrast, is cugrab's own message to the operator.
struct CameraNotification {
  /// It is the event's name in EventSelector. It is empty for an event that was not asked for, or
  /// whose id the camera's description does not give.
  std::string name;
  std::uint16_t id = 0;
  /// This is when the event happened, on the clock of `FrameInfo::camera_time`.
  std::chrono::nanoseconds camera_time{0};
  /// This is the `FrameInfo::id` of the frame that the event concerns, or 0 if none is named.
  std::uint64_t frame_id = 0;
  std::chrono::steady_clock::time_point arrival;
  std::vector<std::uint8_t> data;  ///< These are the bytes that the camera has appended.
};

/// Turns on some of a GigE Vision camera's events for as long as it lives, also after a
/// reconnection. A thread acknowledges and queues them. The listener keeps its camera open, and is
/// safe from any thread.
class NotificationListener {
 public:
  /// `events` are choices of the camera's EventSelector, such as "ExposureEnd". Throws `InputError`
  /// if the camera lacks one of them, or already has a listener.
  NotificationListener(Camera& camera, const std::vector<std::string>& events);

  NotificationListener(NotificationListener&& other) noexcept;
  NotificationListener& operator=(NotificationListener&& other) noexcept;
  NotificationListener(const NotificationListener&) = delete;
  NotificationListener& operator=(const NotificationListener&) = delete;
  ~NotificationListener();

  /// Fills `next` with the oldest waiting notification, or returns false after `timeout`. Pass the
  /// same object each time, so that its memory is reused.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout, CameraNotification& next);

  /// Up to 4,096 notifications wait. This counts the older ones that had to make room.
  [[nodiscard]] std::uint64_t dropped() const;

 private:
  std::unique_ptr<detail::MessageChannel> channel_;
};

}  // namespace cugrab
