#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "control_sockets.hpp"
#include "virtual_camera.hpp"

namespace cugrab::detail {

/// Answers the action commands for a simulated GigE Vision camera, and sends its events. It is safe
/// from any thread.
class SyncServer : Immovable {
 public:
  static void describe(Description& description);

  /// `camera` must outlive this.
  explicit SyncServer(VirtualCamera& camera);
  ~SyncServer();

  /// Performs an action command, if it is for this camera, and acknowledges it.
  void act(const ControlSockets::Request& asked, const ControlSockets& sockets) const;
  /// Takes the camera's address and the message channel's settings from the bootstrap registers.
  void follow(const std::uint8_t* bootstrap);

 private:
  struct Route {
    Address own = 0;
    Endpoint host;
    std::chrono::milliseconds timeout{0};
    std::uint32_t retries = 0;
  };
  struct Pending {
    std::uint16_t event = 0;
    std::uint64_t frame_id = 0;
    bool has_long_id = false;
    std::chrono::nanoseconds time{0};
    double loss = 0;
  };

  void on_exposure(const ScheduledFrame& frame);
  void run() noexcept;
  void deliver(const UdpSocket& socket, const Pending& pending, const Route& route);

  VirtualCamera& camera_;
  std::uint16_t id_ = 0;
  std::atomic<bool> closing_{false};

  std::mutex mutex_;
  std::condition_variable changed_;
  Route route_;
  std::deque<Pending> pending_;
  std::thread thread_;  ///< It starts when a host first opens the message channel.
};

}  // namespace cugrab::detail
