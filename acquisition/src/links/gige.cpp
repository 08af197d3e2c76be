#include "gige.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "gvcp.hpp"
#include "gvcp_client.hpp"

namespace cugrab::detail {
namespace {

/// Aravis keeps one device list for the whole process.
std::mutex& device_list_mutex() {
  static std::mutex mutex;
  return mutex;
}

/// Aravis says goodbye to a camera that has vanished too, and waits for seconds. Neither recovery
/// nor the program's exit should wait with it, and the thread touches nothing but the object.
template <class Object>
void release_in_background(Ref<Object> object) noexcept {
  try {
    std::thread([last = std::move(object)]() mutable { last.reset(); }).detach();
  } catch (const std::exception&) {
    return;  // There is no thread to be had, so it has been released on this one.
  }
}

Address address_of(GSocketAddress* place) {
  GInetAddress* address = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(place));
  return load<Address>(g_inet_address_to_bytes(address));
}

Ref<GInetAddress> to_glib(Address address) {
  return Ref<GInetAddress>(g_inet_address_new_from_string(address_text(address).c_str()));
}

class GigeChannel final : public Channel {
 public:
  GigeChannel(Ref<ArvStream> stream, const Connection& connection, std::size_t payload_bytes)
      : Channel(std::move(stream), ByteOrder::big), connection_(connection) {
    // The system's default holds a fraction of a frame, and a camera sends a frame in one burst.
    constexpr std::size_t mebibyte = std::size_t{1} << 20U;
    const std::size_t size = std::clamp(2 * payload_bytes, 4 * mebibyte, 512 * mebibyte);
    g_object_set(stream_.get(), "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_FIXED,
                 "socket-buffer-size", static_cast<gint>(size), nullptr);
  }

  ~GigeChannel() override {
    if (!connection_.is_lost()) return;
    // This takes the buffers away. The stream expects to find its thread running when it goes.
    arv_stream_stop_thread(stream_.get(), TRUE);
    arv_stream_start_thread(stream_.get());
    release_in_background(std::move(stream_));
  }

 private:
  const Connection& connection_;
};

class GigeConnection final : public Connection {
 public:
  explicit GigeConnection(Ref<ArvDevice> device)
      : Connection(std::move(device), "gige"),
        address_(address_of(arv_gv_device_get_device_address(gige()))) {
    // Aravis opens a camera that another program controls, but only to read it.
    if (arv_gv_device_is_controller(gige()) == FALSE) {
      throw InputError(fmt::format(
          "the camera at {} is in use by another program. Close that program; if it has crashed, "
          "the camera frees itself within a few seconds.",
          address_text(address_)));
    }
    info_.address = address_text(address_);
    const Address own = address_of(arv_gv_device_get_interface_address(gige()));
    for (const NetworkInterface& network : network_interfaces()) {
      if (network.address == own) medium_ = {network.name, UdpSocket().speed_mbps(network.name)};
    }
  }

  ~GigeConnection() override {
    if (is_lost()) release_in_background(std::move(device_));
  }

  [[nodiscard]] Address address() const noexcept { return address_; }

  [[nodiscard]] int link_speed_mbps() const override {
    const FeatureValue speed = try_get("GevLinkSpeed").value_or(FeatureValue());
    const auto* mbps = std::get_if<std::int64_t>(&speed);
    return mbps != nullptr ? static_cast<int>(std::clamp<std::int64_t>(*mbps, 0, INT_MAX)) : 0;
  }

  [[nodiscard]] std::string identity() const {
    std::array<std::uint8_t, gvcp::discovery_end> bootstrap{};
    Failure failure;
    arv_device_read_memory(device(), 0, bootstrap.size(), bootstrap.data(), failure.out());
    check(failure, "report its serial number");
    return gige_identity(bootstrap.data());
  }

  /// A camera that nobody controls has restarted, or has given up on us.
  void probe() override {
    constexpr int most_unanswered = 5;
    const std::lock_guard lock(probe_mutex_);
    const GvcpClient::Control control = client_.ask_control(address_);
    unanswered_ = control == GvcpClient::Control::no_answer ? unanswered_ + 1 : 0;
    if (control == GvcpClient::Control::free || unanswered_ >= most_unanswered) mark_lost();
  }

  std::unique_ptr<Channel> open_channel(const ChannelRequest& request) override {
    // As root Aravis would take a packet socket unasked.
    arv_gv_device_set_stream_options(gige(), request.options.packet_socket
                                                 ? ARV_GV_STREAM_OPTION_NONE
                                                 : ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
    if (request.options.packet_socket) check_packet_socket(request.warnings);
    arv_gv_device_set_packet_size_adjustment(gige(), request.packet_size_chosen
                                                         ? ARV_GV_PACKET_SIZE_ADJUSTMENT_ON_FAILURE
                                                         : ARV_GV_PACKET_SIZE_ADJUSTMENT_ONCE);
    const guint wanted = arv_gv_device_get_packet_size(gige(), nullptr);
    Ref<ArvStream> stream = create_stream(device());
    const guint used = arv_gv_device_get_packet_size(gige(), nullptr);
    if (request.packet_size_chosen && used != wanted) {
      request.warnings.push_back(fmt::format(
          "packets of {0} bytes do not arrive, so it sends {1}. To allow them, run: sudo ip link "
          "set {2} mtu {0}",
          wanted, used, medium_.name));
    }
    return std::make_unique<GigeChannel>(std::move(stream), *this, request.payload_bytes);
  }

 private:
  [[nodiscard]] ArvGvDevice* gige() const noexcept { return ARV_GV_DEVICE(device()); }

  /// Aravis falls back to an ordinary socket without a word.
  static void check_packet_socket(std::vector<std::string>& warnings) {
    const int descriptor = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
    if (descriptor >= 0) return static_cast<void>(close(descriptor));
    warnings.emplace_back(
        "a packet socket is not allowed, so an ordinary one is used. To allow it, run: sudo setcap "
        "cap_net_raw+ep PROGRAM");
  }

  Address address_;
  std::mutex probe_mutex_;
  GvcpClient client_;
  int unanswered_ = 0;
};

std::shared_ptr<GigeConnection> connect(Address camera) {
  const std::optional<Address> own = UdpSocket::address_towards({camera, gvcp::port});
  if (!own) {
    throw InputError(fmt::format(
        "there is no route to a camera at {}. Give a network interface an address in its subnet.",
        address_text(camera)));
  }
  Failure failure;
  Ref<ArvDevice> device =
      parse_with(arv_gv_device_new, to_glib(*own).get(), to_glib(camera).get(), failure.out());
  if (device) return std::make_shared<GigeConnection>(std::move(device));
  throw InputError(fmt::format(
      "no camera answers at {} ({}). Check its power, cable and address; 'cugrab list' shows the "
      "cameras in reach.",
      address_text(camera), failure.message()));
}

Source with_way_back(std::shared_ptr<GigeConnection> first, Search search) {
  auto find = [search, identity = first->identity(), address = first->address(),
               client = std::make_shared<GvcpClient>()]() mutable -> std::shared_ptr<Connection> {
    const std::optional<Address> found =
        client->locate(identity, address, search == Search::every_network);
    if (!found || client->ask_control(*found) != GvcpClient::Control::free) return nullptr;
    address = *found;
    std::shared_ptr<GigeConnection> connection = connect(address);
    return connection->identity() == identity ? connection : nullptr;
  };
  return {nullptr, std::move(find), std::move(first)};
}

}  // namespace

std::vector<CameraInfo> list_gige_cameras() {
  const std::lock_guard lock(device_list_mutex());
  ArvInterface* gige = arv_gv_interface_get_instance();
  arv_interface_update_device_list(gige);
  std::vector<CameraInfo> cameras;
  for (unsigned i = 0; i < arv_interface_get_n_devices(gige); ++i) {
    const auto text = [&](auto* get) { return text_or_empty(get(gige, i)); };
    cameras.push_back({text(arv_interface_get_device_id), text(arv_interface_get_device_vendor),
                       text(arv_interface_get_device_model),
                       text(arv_interface_get_device_serial_nbr), "gige",
                       text(arv_interface_get_device_address)});
  }
  return cameras;
}

Source open_gige(Address address, Search search) { return with_way_back(connect(address), search); }

std::optional<Source> open_gige(const std::string& name) {
  std::unique_lock lock(device_list_mutex());
  Ref<ArvDevice> device =
      parse_with(arv_interface_open_device, arv_gv_interface_get_instance(), name.c_str(), nullptr);
  lock.unlock();
  if (!device) return std::nullopt;
  return with_way_back(std::make_shared<GigeConnection>(std::move(device)), Search::every_network);
}

}  // namespace cugrab::detail
