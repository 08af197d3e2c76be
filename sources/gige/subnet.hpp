#pragma once

#include <optional>
#include <string>

#include "udp_socket.hpp"

namespace cugrab::detail {

[[nodiscard]] constexpr bool same_subnet(Address a, Address b, Address netmask) {
  return ((a ^ b) & netmask) == 0;
}

[[nodiscard]] constexpr bool is_loopback(Address address) { return address >> 24U == 127; }

/// Tells whether a subnet has addresses besides its network and broadcast addresses.
[[nodiscard]] constexpr bool has_room_for_hosts(Address netmask) { return ~netmask > 1; }

/// Returns text such as "192.168.1.20/24".
[[nodiscard]] std::string subnet_text(Address address, Address netmask);

/// Says what kind of address this is, such as "a multicast address", if no device can have it.
[[nodiscard]] std::optional<std::string> why_unassignable(Address address, Address netmask);

/// Returns the name without the label of an alias, as the command `ip` takes it.
[[nodiscard]] std::string device_name(const NetworkInterface& network);

/// Finds the interface that has this address. Loopback has every address of its subnet.
[[nodiscard]] std::optional<NetworkInterface> interface_with(Address address);

}  // namespace cugrab::detail
