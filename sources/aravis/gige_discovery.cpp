#include "gige_discovery.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <limits>
#include <map>
#include <set>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/wire.hpp"
#include "gvcp.hpp"
#include "subnet.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

using Interfaces = std::vector<NetworkInterface>;

void ask_everywhere(const UdpSocket& socket, const Interfaces& interfaces) {
  std::array<std::uint8_t, gvcp::header_bytes> bytes{};
  Writer message(bytes.data());
  // A camera on another subnet can answer only by broadcast.
  message.put(gvcp::key, 1).put(gvcp::wants_answer | gvcp::may_answer_by_broadcast, 1);
  message.put(gvcp::discover, 2).put(0, 2).put(UINT16_MAX, 2);
  for (const NetworkInterface& network : interfaces) {
    send_to_cameras(socket, network, {bytes.data(), bytes.size()});
  }
}

GigeCamera read_answer(const Datagram& datagram, const Interfaces& interfaces) {
  const std::uint8_t* registers = &datagram.bytes[gvcp::header_bytes];
  const auto text = [&](std::size_t address, std::size_t longest) {
    const std::uint8_t* start = registers + address;
    return std::string(start, std::find(start, start + longest, 0));
  };
  const std::uint8_t* mac = registers + gvcp::mac_address;
  GigeCamera camera{{},
                    text(gvcp::user_name, 16),
                    fmt::format("{:02x}", fmt::join(mac, mac + 6, ":")),
                    load<Address>(registers + gvcp::ip_address),
                    std::nullopt};
  CameraInfo& info = camera.info;
  info.vendor = text(gvcp::vendor_name, 32);
  info.model = text(gvcp::model_name, 32);
  info.serial = text(gvcp::serial_number, 16);
  if (info.serial.empty()) info.serial = camera.mac_address;
  info.id = fmt::format("{}-{}-{}", info.vendor, info.model, info.serial);
  const auto is_control = [](unsigned char character) { return character < ' '; };
  info.id.erase(std::remove_if(info.id.begin(), info.id.end(), is_control), info.id.end());
  info.transport = "gige";
  info.address = address_text(camera.address);
  std::copy_n(mac, camera.mac.size(), camera.mac.begin());
  camera.netmask = load<Address>(registers + gvcp::subnet_mask);
  camera.gateway = load<Address>(registers + gvcp::gateway);
  camera.host = host_towards(datagram.interface_index, camera.address, camera.netmask);
  camera.network = {"INTERFACE", datagram.interface_index};
  // Of an interface's addresses, the first is its main address.
  const auto heard_on = std::find_if(interfaces.begin(), interfaces.end(), [&](const auto& own) {
    return own.index == datagram.interface_index;
  });
  if (heard_on != interfaces.end()) camera.network = *heard_on;
  return camera;
}

/// Adds this machine's own addresses, and those of the other machines that it has talked to.
void add_known_hosts(const Interfaces& interfaces, std::set<Address>& taken) {
  for (const NetworkInterface& network : interfaces) taken.insert(network.address);
  std::ifstream neighbours("/proc/net/arp");
  for (std::string address, type, flags; neighbours >> address >> type >> flags;) {
    if (flags != "0x0") taken.insert(parse_address(address).value_or(0));
    neighbours.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
}

/// Returns the command that moves a camera to the next free address after its interface's own, and
/// notes that address as taken. The result is empty if the interface's subnet has no such address.
std::optional<std::string> moving_command(const GigeCamera& camera, std::set<Address>& taken) {
  const NetworkInterface& own = camera.network;
  if (own.address == 0 || is_loopback(own.address)) return std::nullopt;
  for (Address step = 1; step <= std::min(~own.netmask, Address{UINT16_MAX}); ++step) {
    const Address address = (own.address & own.netmask) | ((own.address + step) & ~own.netmask);
    // The first address of a subnet is usually its router's.
    const bool is_first = (address & ~own.netmask) == 1 && ~own.netmask > 3;
    if (!has_room_for_hosts(own.netmask) || is_first || why_unassignable(address, own.netmask) ||
        !taken.insert(address).second) {
      continue;
    }
    // A serial number is the camera's own text, so only a plain one goes into a command.
    const std::string& serial = camera.info.serial;
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; };
    const bool is_safe = serial[0] != '-' && std::all_of(serial.begin(), serial.end(), is_plain);
    return fmt::format("cugrab ip -c {} {}", is_safe ? serial : camera.mac_address,
                       subnet_text(address, own.netmask));
  }
  return std::nullopt;
}

/// Returns an address in the camera's subnet that no camera or gateway is known to have.
Address spare_address(const GigeCamera& camera, const std::set<Address>& taken) {
  const Address subnet = camera.address & camera.netmask;
  constexpr Address link_local = 0xA9FE0000;  // Its first 256 addresses are reserved.
  Address address = subnet + (subnet == link_local ? 257 : 1);
  while (taken.count(address) > 0) ++address;
  return address;
}

std::string subnet_problem(const GigeCamera& camera, std::set<Address>& taken) {
  const std::optional<std::string> command = moving_command(camera, taken);
  if (camera.address == 0) {
    return fmt::format("camera '{}' has no address yet. Wait a minute for it to take one{}",
                       camera.info.id, command ? ", or run: " + *command : ".");
  }
  return fmt::format(
      "camera '{0}' is at {1}, and {2} has no address in that subnet. {3}Run: sudo ip address add "
      "{4} dev {2}",
      camera.info.id, subnet_text(camera.address, camera.netmask), device_name(camera.network),
      command ? fmt::format("Move the camera with `{}`, or add an address. ", *command) : "",
      subnet_text(spare_address(camera, taken), camera.netmask));
}

std::string conflict_problem(const GigeCamera& camera, const GigeCamera& other,
                             std::set<Address>& taken) {
  const std::optional<std::string> command = moving_command(camera, taken);
  return fmt::format("camera '{}' is at {}, and so is camera '{}'. {}", camera.info.id,
                     camera.info.address, other.info.id,
                     command ? "Run: " + *command : "Give it another address.");
}

}  // namespace

void send_to_cameras(const UdpSocket& socket, const NetworkInterface& network, Bytes command) {
  constexpr Address localhost = 0x7F000001;
  socket.broadcast(network, gvcp::port, command);
  if (network.address == localhost) socket.send({localhost, gvcp::port}, command);
}

/// The host must be in the camera's subnet too, or the camera could not send to it.
std::optional<Address> host_towards(unsigned interface_index, Address address, Address netmask) {
  for (const NetworkInterface& network : network_interfaces()) {
    if (network.index == interface_index && network.address != 0 &&
        same_subnet(network.address, address, network.netmask | netmask)) {
      return network.address;
    }
  }
  return std::nullopt;
}

std::vector<GigeCamera> discover_gige_cameras(
    const std::function<bool(const GigeCamera&)>& is_wanted) {
  const Interfaces interfaces = network_interfaces();
  const UdpSocket socket;
  ask_everywhere(socket, interfaces);

  std::map<std::string, GigeCamera> answers;
  std::set<Address> taken;
  const Clock::time_point deadline = from_now(1s);
  while (const std::optional<Datagram> datagram = socket.receive_until(deadline)) {
    if (datagram->size < gvcp::header_bytes + gvcp::discovery_end ||
        load<std::uint16_t>(&datagram->bytes[2]) != gvcp::discover + 1) {
      continue;
    }
    GigeCamera camera = read_answer(*datagram, interfaces);
    taken.insert({camera.address, camera.gateway});
    const bool is_last = is_wanted && camera.host && is_wanted(camera);
    // A camera that is heard on several interfaces is opened through one that can reach it.
    GigeCamera& known = answers[camera.info.id];
    if (!known.host || is_last) known = std::move(camera);
    if (is_last) break;
  }

  add_known_hosts(interfaces, taken);
  std::vector<GigeCamera> cameras;
  cameras.reserve(answers.size());
  for (auto& entry : answers) {
    GigeCamera& camera = entry.second;
    const auto rival = std::find_if(cameras.begin(), cameras.end(), [&](const GigeCamera& other) {
      return other.address == camera.address && other.network.index == camera.network.index &&
             other.mac != camera.mac;
    });
    if (!camera.host) {
      camera.info.problem = subnet_problem(camera, taken);
    } else if (rival != cameras.end()) {
      camera.info.problem = conflict_problem(camera, *rival, taken);
    }
    cameras.push_back(std::move(camera));
  }
  return cameras;
}

}  // namespace cugrab::detail
