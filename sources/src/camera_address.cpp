#include "cugrab/camera_address.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include "cugrab/internal/text.hpp"
#include "gige_addressing.hpp"
#include "gvcp_client.hpp"
#include "subnet.hpp"

namespace cugrab {
namespace detail {
namespace {

using GigeCameras = std::vector<GigeCamera>;

AddressSetting parse_address_setting(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::optional<Address> address = parse_address(std::string(text.substr(0, slash)));
  if (!address || slash == text.size() || text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "'{}' is no IPv4 address with a prefix length, such as 192.168.1.20/24.", abridged(text)));
  }
  unsigned prefix = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + slash + 1, end, prefix).ptr != end || prefix < 1 ||
      prefix > 30) {
    throw InputError(fmt::format(
        "the prefix length in '{}' must be from 1 to 30. For the mask 255.255.255.0 it is 24.",
        abridged(text)));
  }
  return {*address, ~Address{0} << (32 - prefix)};
}

InputError refused_address(Address address, const std::string& kind) {
  return InputError(fmt::format("the camera cannot have {}, which is {}. Choose another address.",
                                address_text(address), kind));
}

void require_assignable(const AddressSetting& setting) {
  const Address address = setting.address;
  if (is_loopback(address)) throw refused_address(address, "a loopback address");
  if (const auto kind = why_unassignable(address, setting.netmask)) {
    throw refused_address(address, *kind);
  }
  for (const NetworkInterface& own : network_interfaces()) {
    if (own.address == address) {
      throw refused_address(address, "this machine's own address on " + own.name);
    }
    if (own.address == 0 || !same_subnet(own.address, address, own.netmask)) continue;
    if (const auto kind = why_unassignable(address, own.netmask)) {
      throw refused_address(address, *kind + " on " + own.name);
    }
  }
}

GigeCamera camera_named(std::string_view name, const GigeCameras& cameras) {
  GigeCameras matches;
  std::copy_if(cameras.begin(), cameras.end(), std::back_inserter(matches),
               [&](const GigeCamera& camera) {
                 const CameraInfo& info = camera.info;
                 return name.empty() || name == info.id || name == info.serial ||
                        name == info.model || name == info.address || name == camera.user_name ||
                        equal_ignoring_case(name, camera.mac_address);
               });
  if (matches.size() == 1) return matches.front();
  if (cameras.empty()) {
    throw InputError("no GigE Vision camera answers. Check the camera's power and cable.");
  }
  std::vector<std::string> ids;
  for (const GigeCamera& camera : matches.empty() ? cameras : matches) {
    ids.push_back(camera.info.id);
  }
  std::string cause = fmt::format("there is no GigE Vision camera '{}'", abridged(name));
  if (!matches.empty()) {
    cause = fmt::format("{} GigE Vision cameras {}", matches.size(),
                        name.empty() ? "are connected" : fmt::format("match '{}'", name));
  }
  throw InputError(fmt::format("{}. Name one of: {}.", cause, fmt::join(ids, ", ")));
}

/// Returns the camera after it has answered a request that was sent to its own address.
CameraInfo confirmed(const GigeCamera& camera) {
  if (!camera.host) return camera.info;
  GvcpClient client;
  for (const auto deadline = from_now(std::chrono::seconds(2)); Clock::now() < deadline;) {
    if (client.ask_control(camera.address) != GvcpClient::Control::no_answer) return camera.info;
  }
  throw CameraError(fmt::format(
      "camera '{}' has taken the address {}, but does not answer there. Another device may have "
      "that address, or another interface the same subnet.",
      camera.info.id, camera.info.address));
}

}  // namespace
}  // namespace detail

CameraInfo set_camera_address(std::string_view camera, std::string_view address,
                              AddressLifetime lifetime) {
  using namespace detail;
  AddressSetting setting = parse_address_setting(address);
  require_assignable(setting);
  const GigeCameras cameras = discover_gige_cameras();
  const GigeCamera chosen = camera_named(camera, cameras);
  // What is sent to an address that two cameras have may reach either of them.
  bool is_reachable = chosen.host.has_value();
  for (const GigeCamera& other : cameras) {
    if (other.info.id == chosen.info.id) continue;
    if (other.address == setting.address) {
      throw refused_address(setting.address,
                            fmt::format("the address of camera '{}'", other.info.id));
    }
    is_reachable = is_reachable && other.address != chosen.address;
  }
  if (chosen.gateway == setting.address) throw refused_address(setting.address, "its gateway");
  if (same_subnet(chosen.gateway, setting.address, setting.netmask)) {
    setting.gateway = chosen.gateway;
  }
  if (is_reachable && GvcpClient().ask_control(chosen.address) == GvcpClient::Control::taken) {
    throw InputError(fmt::format(
        "camera '{}' is in use by another program, on this machine or another. Close that program.",
        chosen.info.id));
  }
  if (lifetime == AddressLifetime::temporary) return confirmed(force_address(chosen, setting));

  // Only a camera in one of this machine's subnets can be told to store an address.
  if (host_towards(chosen.network.index, setting.address, setting.netmask)) {
    const GigeCamera moved = force_address(chosen, setting);
    CameraInfo info = confirmed(moved);
    store_address(moved, setting);
    return info;
  }
  if (!is_reachable) {
    throw InputError(fmt::format(
        "camera '{}' cannot store an address, because {} reaches neither {} nor {}. First give the "
        "camera a temporary address in a subnet of that interface.",
        chosen.info.id, device_name(chosen.network), chosen.info.address,
        address_text(setting.address)));
  }
  store_address(chosen, setting);
  try {
    return force_address(chosen, setting).info;
  } catch (const CameraError& error) {
    throw CameraError(
        fmt::format("{} It has stored the address, and takes it when it restarts.", error.what()));
  }
}

}  // namespace cugrab
