#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"
#include "udp_socket.hpp"

namespace cugrab::detail {

struct GigeCamera {
  CameraInfo info;
  std::string user_name;
  std::string mac_address;
  Address address = 0;
  /// This is the machine's address in the camera's subnet. If it has none, `info.problem` says so.
  std::optional<Address> host;
  std::array<std::uint8_t, 6> mac{};
  Address netmask = 0;
  Address gateway = 0;
  NetworkInterface network{};  ///< The camera was heard on this interface.
};

/// Broadcasts on every interface, and takes a second. Aravis's discovery would miss a camera that
/// is on the wrong subnet, or on an interface that has no address yet. The search ends early at a
/// reachable camera that `is_wanted`.
[[nodiscard]] std::vector<GigeCamera> discover_gige_cameras(
    const std::function<bool(const GigeCamera&)>& is_wanted = {});

/// Sends a command to every camera on an interface's link, whatever the camera's subnet.
void send_to_cameras(const UdpSocket& socket, const NetworkInterface& network, Bytes command);

/// Returns the address from which an interface would reach a camera at this address.
[[nodiscard]] std::optional<Address> host_towards(unsigned interface_index, Address address,
                                                  Address netmask);

}  // namespace cugrab::detail
