#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <thread>

#include "control_sockets.hpp"
#include "gvcp.hpp"
#include "stream_sender.hpp"
#include "sync_server.hpp"
#include "virtual_camera.hpp"

namespace cugrab::detail {

/// Serves a virtual camera through GigE Vision's control protocol.
class GigeServer : Immovable {
 public:
  using SenderFactory = std::function<std::unique_ptr<StreamSender>(VirtualCamera&, Address own)>;

  /// Describes a camera that other programs may find and use.
  struct Publication {
    NetworkInterface network;
    /// Makes the settings with which the camera starts, each time that its power comes on.
    std::function<void(VirtualCamera&, Port& registers)> configure;
  };

  /// A camera that is not published takes the first free address after 127.0.0.1. It receives no
  /// broadcast, so discovery never mistakes it for a real camera, and control never times out.
  /// Throws what `ControlSockets` and the first call to `configure` throw.
  explicit GigeServer(SenderFactory make_sender, std::optional<Publication> publication = {});
  ~GigeServer();

  /// Returns the address with which the camera has started.
  [[nodiscard]] Address address() const noexcept { return address_; }
  [[nodiscard]] std::string serial() const;
  [[nodiscard]] const std::shared_ptr<VirtualCamera>& camera() const noexcept { return camera_; }

 private:
  class OwnPort;
  using Request = ControlSockets::Request;

  void run() noexcept;
  void serve(const std::optional<Request>& request);
  void power_on();
  void answer(const Request& request);
  /// Leaves the answer's body in `reply_`.
  gvcp::Status perform(const Datagram& request);
  void resend(const Datagram& request);

  gvcp::Status read(std::uint32_t address, std::size_t size);
  gvcp::Status write(const Endpoint& sender, std::uint32_t address, Bytes data);
  void put_in_reply(std::size_t value);
  // These two check no privilege.
  gvcp::Status fetch(std::uint32_t address, std::size_t size, std::uint8_t* out) const;
  gvcp::Status store(std::uint32_t address, Bytes data);

  // These are for a published camera, and are in gige_server_published.cpp.
  void force_address(const Request& request);
  void take_address(Address address, Address netmask, Address gateway);
  void take_stored_address();
  void watch_heartbeat();
  void end_control();
  [[nodiscard]] bool may_show(Bytes path) const;
  void log_failure();

  void apply_stream_registers();
  [[nodiscard]] std::uint32_t word(std::uint32_t address) const;

  SenderFactory make_sender_;
  std::optional<Publication> publication_;
  ControlSockets sockets_;
  Address address_;
  std::shared_ptr<VirtualCamera> camera_;
  SyncServer sync_{*camera_};
  std::unique_ptr<StreamSender> sender_;

  // Only the server's thread uses these.
  std::optional<std::uint64_t> power_cycle_;
  std::array<std::uint8_t, gvcp::bootstrap_end> bootstrap_{};
  std::optional<Endpoint> controller_;
  Clock::time_point controller_heard_;
  Address sender_address_ = address_;
  std::string logged_failure_;
  Datagram reply_;
  Datagram kept_reply_;  ///< It is the last reply to a command with an effect, with its recipient.

  std::atomic<bool> closing_{false};
  std::thread thread_;
};

}  // namespace cugrab::detail
