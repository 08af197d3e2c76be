#pragma once

#include <chrono>
#include <optional>

#include "udp_socket.hpp"

namespace cugrab::detail {

/// The sockets on which a simulated camera hears commands, and the address that the camera has.
/// Only `home` and `interrupt` are safe from another thread.
class ControlSockets : Immovable {
 public:
  struct Request {
    Datagram datagram;
    bool is_broadcast = false;
  };

  /// With `served`, the camera has that address, and hears the broadcasts on its interface.
  /// Without, it takes the first free address after 127.0.0.1, and hears no broadcast. Throws
  /// `InputError` if `served` is taken, and `CameraError` if no address is free.
  explicit ControlSockets(const std::optional<NetworkInterface>& served);

  /// Returns the first address, which stays reserved wherever the camera moves.
  [[nodiscard]] const NetworkInterface& home() const noexcept { return home_; }
  [[nodiscard]] Address address() const noexcept { return address_; }
  [[nodiscard]] Address netmask() const noexcept { return netmask_; }

  /// The camera takes any address, as a real camera would. It hears only broadcasts for as long as
  /// its interface lacks that address, because the machine's own addresses are never changed.
  void move_to(Address address, Address netmask);

  [[nodiscard]] std::optional<Request> receive(std::chrono::milliseconds timeout);
  /// A host in another subnet is answered by broadcast, if the request allows that.
  void reply(const Request& request, Bytes bytes) const;
  /// Makes `receive` return at once, now and from now on.
  void interrupt() const noexcept { home_socket_.interrupt(); }

 private:
  /// Returns the socket that has the camera's present address, or null.
  [[nodiscard]] const UdpSocket* own_socket() const;
  void bind_moved_address();

  UdpSocket home_socket_;
  NetworkInterface home_;
  Address address_ = 0;
  Address netmask_ = 0;
  std::optional<UdpSocket> moved_socket_;
  std::optional<UdpSocket> link_broadcasts_;
  std::optional<UdpSocket> subnet_broadcasts_;
};

}  // namespace cugrab::detail
