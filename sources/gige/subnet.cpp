#include "subnet.hpp"

#include <fmt/format.h>

#include <bitset>

namespace cugrab::detail {

std::string subnet_text(Address address, Address netmask) {
  return fmt::format("{}/{}", address_text(address), std::bitset<32>(netmask).count());
}

std::optional<std::string> why_unassignable(Address address, Address netmask) {
  const Address first_byte = address >> 24U;
  if (first_byte == 0 || first_byte >= 240) return "a reserved address";
  if (first_byte >= 224) return "a multicast address";
  if (!has_room_for_hosts(netmask)) return std::nullopt;
  const std::string subnet = subnet_text(address & netmask, netmask);
  if ((address & ~netmask) == 0) return "the network address of " + subnet;
  if ((address & ~netmask) == ~netmask) return "the broadcast address of " + subnet;
  return std::nullopt;
}

std::string device_name(const NetworkInterface& network) {
  return network.name.substr(0, network.name.find(':'));
}

std::optional<NetworkInterface> interface_with(Address address) {
  if (address == 0) return std::nullopt;
  for (NetworkInterface& network : network_interfaces()) {
    if (network.address == address ||
        (is_loopback(network.address) && same_subnet(network.address, address, network.netmask))) {
      network.address = address;
      return std::move(network);
    }
  }
  return std::nullopt;
}

}  // namespace cugrab::detail
