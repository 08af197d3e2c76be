#include "discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <mutex>
#include <vector>

#include "cugrab/error.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Aravis keeps one device list for the whole process.
std::mutex& device_list_mutex() {
  static std::mutex mutex;
  return mutex;
}

std::string choices(const std::vector<CameraInfo>& cameras) {
  std::string text;
  for (const CameraInfo& camera : cameras) text.append(text.empty() ? "" : ", ").append(camera.id);
  return text;
}

constexpr const char* nothing_connected =
    "Check the camera's power and cable, its subnet (GigE) or its permissions (USB); or use 'sim', "
    "'sim-gige' or 'file:PATH'.";

/// This machine's address on the route to `camera`, or null. Connecting a datagram socket finds it
/// without sending anything.
Ref<GInetAddress> interface_towards(GInetAddress* camera) {
  constexpr guint16 control_port = 3956;
  const Ref<GSocket> socket(
      g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, nullptr));
  const Ref<GSocketAddress> remote(g_inet_socket_address_new(camera, control_port));
  if (!socket || g_socket_connect(socket.get(), remote.get(), nullptr, nullptr) == FALSE) return {};
  const Ref<GSocketAddress> local(g_socket_get_local_address(socket.get(), nullptr));
  if (!local) return {};
  GInetAddress* address = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(local.get()));
  return Ref<GInetAddress>(static_cast<GInetAddress*>(g_object_ref(address)));
}

Ref<ArvDevice> open_address(const std::string& name, GInetAddress* address) {
  const Ref<GInetAddress> interface = interface_towards(address);
  if (!interface) {
    throw InputError(fmt::format(
        "there is no route to a camera at {}. Give a network interface an address in its subnet.",
        name));
  }
  Failure failure;
  Ref<ArvDevice> device(arv_gv_device_new(interface.get(), address, failure.out()));
  if (device) return device;
  throw InputError(fmt::format(
      "no camera answers at {} ({}). Check its power, cable and address; 'cugrab list' shows the "
      "cameras in reach.",
      name, failure.message()));
}

/// The id of the camera that `name` means. A name that matches none is returned as it is, since
/// Aravis also knows user-defined names and MAC addresses.
std::string resolve(const std::string& name, const std::vector<CameraInfo>& cameras) {
  std::vector<CameraInfo> matches;
  std::copy_if(cameras.begin(), cameras.end(), std::back_inserter(matches), [&](const auto& found) {
    return name.empty() || name == found.id || name == found.serial || name == found.model;
  });
  if (matches.size() == 1) return matches.front().id;
  if (matches.size() > 1) {
    throw InputError(fmt::format("{} cameras {}. Name one of: {}.", matches.size(),
                                 name.empty() ? "are connected" : "match '" + name + "'",
                                 choices(matches)));
  }
  if (name.empty()) throw InputError(fmt::format("no camera is connected. {}", nothing_connected));
  return name;
}

OpenDevice open_by_discovery(const std::string& name) {
  const std::vector<CameraInfo> cameras = list_cameras();
  const std::string id = resolve(name, cameras);
  Failure failure;
  if (!cameras.empty()) {
    const std::lock_guard lock(device_list_mutex());
    Ref<ArvDevice> device(arv_open_device(id.c_str(), failure.out()));
    if (device) return {std::move(device), id};
  }
  if (std::any_of(cameras.begin(), cameras.end(), [&](const auto& c) { return c.id == id; })) {
    throw InputError(fmt::format(
        "cannot open camera '{}': {}. Close any program that uses it, and check your permissions.",
        id, failure.message()));
  }
  std::error_code ignored;
  if (std::filesystem::exists(name, ignored)) {
    throw InputError(fmt::format("there is no camera '{0}'. For the file, use 'file:{0}'.", name));
  }
  throw InputError(
      fmt::format("there is no camera '{}'. {}", name,
                  cameras.empty() ? nothing_connected : "Choose from: " + choices(cameras) + "."));
}

}  // namespace

OpenDevice open_device(const std::string& name) {
  const Ref<GInetAddress> address(g_inet_address_new_from_string(name.c_str()));
  const bool is_address =
      address && g_inet_address_get_family(address.get()) == G_SOCKET_FAMILY_IPV4;
  OpenDevice opened =
      is_address ? OpenDevice{open_address(name, address.get()), name} : open_by_discovery(name);

  // Aravis opens a GigE camera that another program controls, but only to read it.
  ArvDevice* device = opened.device.get();
  if (ARV_IS_GV_DEVICE(device) != FALSE &&
      arv_gv_device_is_controller(ARV_GV_DEVICE(device)) == FALSE) {
    throw InputError(fmt::format(
        "camera '{}' is in use by another program. Close that program; if it has crashed, the "
        "camera frees itself within a few seconds.",
        opened.id));
  }
  return opened;
}

}  // namespace detail

std::vector<CameraInfo> list_cameras() {
  using detail::text_or_empty;
  const std::lock_guard lock(detail::device_list_mutex());
  arv_update_device_list();

  std::vector<CameraInfo> cameras;
  for (unsigned i = 0; i < arv_get_n_devices(); ++i) {
    const bool gige = text_or_empty(arv_get_device_protocol(i)) == "GigEVision";
    cameras.push_back({text_or_empty(arv_get_device_id(i)), text_or_empty(arv_get_device_vendor(i)),
                       text_or_empty(arv_get_device_model(i)),
                       text_or_empty(arv_get_device_serial_nbr(i)), gige ? "gige" : "usb3",
                       gige ? text_or_empty(arv_get_device_address(i)) : ""});
  }
  std::sort(cameras.begin(), cameras.end(),
            [](const auto& a, const auto& b) { return a.id < b.id; });
  return cameras;
}

}  // namespace cugrab
