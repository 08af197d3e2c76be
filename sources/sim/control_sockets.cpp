#include "control_sockets.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "cugrab/error.hpp"
#include "cugrab/internal/wire.hpp"
#include "cugrab/internal/write_log.hpp"
#include "gvcp.hpp"
#include "subnet.hpp"

namespace cugrab::detail {
namespace {

Address bind_to_loopback(const UdpSocket& socket) {
  for (Address address = 0x7F000002; address < 0x7F0000FF; ++address) {
    if (socket.bind({address, gvcp::port})) return address;
  }
  throw CameraError(fmt::format(
      "'sim-gige' cannot have port {} from 127.0.0.2 to 127.0.0.254: {}. Bring the loopback "
      "interface up, or use 'sim'.",
      gvcp::port, std::generic_category().message(errno)));
}

/// Every simulator on the machine gets its own copy of a broadcast.
bool listen_to_broadcasts(std::optional<UdpSocket>& socket, Address address) {
  const int on = 1;
  setsockopt(socket.emplace().descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (socket->bind({address, gvcp::port})) return true;
  socket.reset();
  return false;
}

}  // namespace

ControlSockets::ControlSockets(const std::optional<NetworkInterface>& served) {
  if (!served) {
    home_.address = address_ = bind_to_loopback(home_socket_);
    return;
  }
  home_ = *served;
  if (!home_socket_.bind({home_.address, gvcp::port}) ||
      !listen_to_broadcasts(link_broadcasts_, INADDR_BROADCAST)) {
    throw InputError(fmt::format(
        "the simulator cannot have port {} at {}: {}. Stop the simulator that is there, or choose "
        "another address.",
        gvcp::port, address_text(home_.address), std::generic_category().message(errno)));
  }
  move_to(home_.address, home_.netmask);
}

void ControlSockets::move_to(Address address, Address netmask) {
  if (address == address_ && netmask == netmask_) return;
  address_ = address;
  netmask_ = netmask;
  moved_socket_.reset();
  subnet_broadcasts_.reset();
  bind_moved_address();
  if (own_socket() != nullptr) {
    if (has_room_for_hosts(netmask)) listen_to_broadcasts(subnet_broadcasts_, address | ~netmask);
    return;
  }
  write_log(LogLevel::warning,
            fmt::format("the simulator has moved to {0}, but {1} lacks that address or it is in "
                        "use, so clients can only list the camera. Run: sudo ip address add {0} "
                        "dev {1}",
                        subnet_text(address, netmask), device_name(home_)));
}

void ControlSockets::bind_moved_address() {
  if (own_socket() != nullptr) return;
  const std::optional<NetworkInterface> network = interface_with(address_);
  if (!network || network->index != home_.index) return;
  if (!moved_socket_.emplace().bind({address_, gvcp::port})) moved_socket_.reset();
}

const UdpSocket* ControlSockets::own_socket() const {
  if (address_ == home_.address) return &home_socket_;
  return moved_socket_ ? &*moved_socket_ : nullptr;
}

std::optional<ControlSockets::Request> ControlSockets::receive(std::chrono::milliseconds timeout) {
  bind_moved_address();
  const auto if_open = [](const std::optional<UdpSocket>& socket) {
    return socket ? &*socket : nullptr;
  };
  // Broadcasts come first, so that a busy controller cannot keep the camera from being listed.
  const std::array<const UdpSocket*, 4> sockets{if_open(link_broadcasts_),
                                                if_open(subnet_broadcasts_), if_open(moved_socket_),
                                                &home_socket_};
  std::array<pollfd, sockets.size()> waits{};
  std::transform(sockets.begin(), sockets.end(), waits.begin(), [](const UdpSocket* socket) {
    return pollfd{socket != nullptr ? socket->descriptor() : -1, POLLIN, 0};
  });
  if (poll(waits.data(), waits.size(), static_cast<int>(timeout.count())) <= 0) return {};
  for (std::size_t i = 0; i < sockets.size(); ++i) {
    if (waits[i].revents == 0) continue;
    const std::optional<Datagram> datagram = sockets[i]->receive(std::chrono::milliseconds(0));
    const bool is_broadcast = i < 2;
    if (!datagram || (!is_broadcast && sockets[i] != own_socket())) continue;
    // Linux would also hand over what arrives for this address on any other interface.
    if (home_.index != 0 && datagram->interface_index != home_.index) continue;
    return Request{*datagram, is_broadcast};
  }
  return std::nullopt;
}

void ControlSockets::reply(const Request& request, Bytes bytes) const {
  const Datagram& asked = request.datagram;
  const UdpSocket* own = own_socket();
  const UdpSocket& socket = own != nullptr ? *own : home_socket_;
  const auto command = load<std::uint16_t>(&asked.bytes[2]);
  const bool may_broadcast =
      request.is_broadcast &&
      (command == gvcp::force_ip ||
       (command == gvcp::discover && (asked.bytes[1] & gvcp::may_answer_by_broadcast) != 0));
  if (may_broadcast && (own == nullptr || !same_subnet(asked.sender.address, address_, netmask_))) {
    socket.broadcast({{}, home_.index, socket.local().address}, asked.sender.port, bytes);
  } else {
    socket.send(asked.sender, bytes);
  }
}

}  // namespace cugrab::detail
