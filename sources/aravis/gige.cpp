#include "gige.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "aravis_source.hpp"
#include "cugrab/internal/text.hpp"
#include "direct_receiver.hpp"
#include "gige_control.hpp"
#include "gige_receiver.hpp"
#include "gige_registers.hpp"
#include "gvcp.hpp"
#include "gvcp_client.hpp"
#include "gvsp.hpp"
#include "packet_size.hpp"
#include "payload_layout.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

Address address_of(GSocketAddress* place) {
  GInetAddress* address = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(place));
  return load<Address>(g_inet_address_to_bytes(address));
}

Ref<GInetAddress> to_glib(Address address) {
  return Ref<GInetAddress>(g_inet_address_new_from_string(address_text(address).c_str()));
}

InputError in_use(Address camera) {
  return InputError(fmt::format(
      "the camera at {} is in use by another program, on this machine or another. Close that "
      "program; if it has crashed, the camera frees itself within a few seconds.",
      address_text(camera)));
}

class GigeSource final : public AravisSource, public GigeControl {
 public:
  explicit GigeSource(Ref<ArvDevice> device)
      : AravisSource("gige", std::move(device)),
        address_(address_of(arv_gv_device_get_device_address(gige()))),
        host_(address_of(arv_gv_device_get_interface_address(gige()))) {
    // Aravis opens a camera that another program controls, but only to read it.
    if (arv_gv_device_is_controller(gige()) == FALSE) throw in_use(address_);
    info_.address = address_text(address_);
    for (const NetworkInterface& network : network_interfaces()) {
      if (network.address == host_)
        shared_link_ = {network.name, UdpSocket().speed_mbps(network.name)};
    }
    guint32 heartbeat_ms = 0;
    arv_device_read_register(device_.get(), gvcp::heartbeat_ms, &heartbeat_ms, nullptr);
    // A debugger's heartbeat of minutes must not hide a loss for that long.
    if (heartbeat_ms > 0) heartbeat_ = std::chrono::milliseconds(std::min(heartbeat_ms, 10'000U));
    stop_abandoned_acquisition();
  }

  ~GigeSource() override {
    if (is_lost()) release_in_background(std::move(device_));
  }

  [[nodiscard]] Address address() const noexcept override { return address_; }
  [[nodiscard]] Address host_address() const noexcept override { return host_; }
  [[nodiscard]] CameraRegisters& registers() noexcept override { return registers_; }

  [[nodiscard]] int link_speed_mbps() const override {
    const FeatureValue speed = features().try_get("GevLinkSpeed").value_or(FeatureValue());
    const auto* mbps = std::get_if<std::int64_t>(&speed);
    return mbps != nullptr ? static_cast<int>(std::clamp<std::int64_t>(*mbps, 0, INT_MAX)) : 0;
  }

  [[nodiscard]] std::string identity() const {
    std::array<std::uint8_t, gvcp::discovery_end> bootstrap{};
    AravisError failure;
    arv_device_read_memory(device_.get(), 0, bootstrap.size(), bootstrap.data(), failure.out());
    check(failure, "report its serial number");
    return gige_identity(bootstrap.data());
  }

  [[nodiscard]] FrameIds frame_ids() const noexcept override { return FrameIds::gige; }

  [[nodiscard]] FeatureInfo info_of(const Feature& feature) const override {
    FeatureInfo found = features().info(feature);
    // A GigE camera's timestamps count ticks of its clock, which few descriptions say.
    if (found.name == "ChunkTimestamp" && found.unit.empty()) found.unit = "ticks";
    return found;
  }

  [[nodiscard]] std::string silence_causes() const override {
    return fmt::format(
        " A firewall may be dropping UDP packets from {}, or the packet size (GevSCPSPacketSize) "
        "may be too large for a switch on the way.",
        info_.address);
  }

  /// A camera that no host controls has restarted, or has given up on this host. A silent camera
  /// keeps its settings and its stream until its heartbeat timeout has passed.
  bool probe() override {
    const std::lock_guard lock(probe_mutex_);
    const Clock::time_point asked = Clock::now();
    // The camera is not probed while frames arrive, so a silence from before such a pause is over.
    if (asked - last_probe_ > 1s) last_heard_ = asked;
    const GvcpClient::Control control = client_.ask_control(address_);
    last_probe_ = Clock::now();
    if (control != GvcpClient::Control::no_answer) last_heard_ = last_probe_;
    if (control == GvcpClient::Control::free || asked - last_heard_ > heartbeat_) mark_lost();
    return control == GvcpClient::Control::taken;
  }

  void on_no_answer() override {
    {
      constexpr auto aravis_retries = 2500ms;
      const std::lock_guard lock(probe_mutex_);
      last_probe_ = Clock::now();
      last_heard_ = last_probe_ - aravis_retries;
    }
    while (!is_lost() && !probe()) {
    }
  }

  [[nodiscard]] std::uint64_t ticks_a_second() const override {
    return arv_gv_device_get_timestamp_tick_frequency(gige(), nullptr);
  }

 protected:
  std::unique_ptr<Receiver> open_stream_receiver(const ReceiverRequest& request) override {
    const int packet_bytes = settle_packet_size(request);
    if (ticks_a_second() == 0) {
      request.warn(
          "it does not state its clock's rate, so its frames carry this machine's time instead.");
    }
    if (request.options.receiver == ReceiverKind::aravis || request.options.packet_socket) {
      return open_gige_receiver(*this, gige(), request);
    }
    return open_direct_receiver(direct_stream(packet_bytes, request), registers_, request);
  }

 private:
  [[nodiscard]] DirectStream direct_stream(int packet_bytes, const ReceiverRequest& request) {
    constexpr int smallest_packet_bytes = 64;
    if (packet_bytes < smallest_packet_bytes) {
      throw InputError(fmt::format(
          "the camera's packets have only {} bytes. Set GevSCPSPacketSize to 1500.", packet_bytes));
    }
    const StreamRules rules{
        static_cast<std::size_t>(packet_bytes) - gvsp::udp_overhead_bytes, request.payload_bytes,
        may_end_frames_early(), starts_with(features().text_of("DeviceScanType"), "Line"),
        (registers_.read(gvcp::capabilities).value_or(0) & gvcp::can_resend) != 0};
    const int cable_mbps = link_speed_mbps();
    return {host_,
            address_,
            rules,
            pixel_codes_of(features()),
            ticks_a_second(),
            cable_mbps > 0 ? cable_mbps : shared_link_.speed_mbps};
  }

  [[nodiscard]] ArvGvDevice* gige() const noexcept { return ARV_GV_DEVICE(device_.get()); }

  /// Returns the packet size. The search for the largest size runs once, and later runs only check
  /// that the size still arrives.
  int settle_packet_size(const ReceiverRequest& request) {
    const bool is_chosen = request.was_chosen("GevSCPSPacketSize");
    const bool searches = !is_chosen && !std::exchange(has_searched_, true);
    const int known_mtu = UdpSocket().mtu(shared_link_.name);
    const int mtu = known_mtu > 0 ? known_mtu : 1500;
    const auto [wanted, used] =
        negotiate_packet_size(registers_, features(), {address_, host_, mtu},
                              searches ? PacketSizeGoal::largest : PacketSizeGoal::at_most_present);
    if (!is_chosen || used == wanted) return used;
    const std::string advice =
        wanted <= mtu
            ? "Enable jumbo frames on every switch on the way."
            : fmt::format(
                  "To allow them, run this, which interrupts SSH over {0}: sudo sh -c 'ip link set "
                  "{0} down; ip link set {0} mtu {1}; ip link set {0} up'",
                  shared_link_.name, wanted);
    request.warn(
        fmt::format("packets of {} bytes do not arrive, so it sends {}. {}", wanted, used, advice));
    return used;
  }

  Address address_;
  Address host_;
  GigeRegisters registers_{*this, device_.get()};
  Clock::duration heartbeat_ = 3s;
  bool has_searched_ = false;

  std::mutex probe_mutex_;
  GvcpClient client_;
  Clock::time_point last_probe_;
  Clock::time_point last_heard_;
};

/// The result is null if the camera cannot be reached, and `failure` may then say why.
std::shared_ptr<GigeSource> try_connect(Address camera, std::optional<Address> host,
                                        AravisError& failure) {
  if (!host) host = UdpSocket::address_towards({camera, gvcp::port});
  if (!host) return nullptr;
  // Under another host's exclusive access even reads are denied, so Aravis could not say why.
  GvcpClient client;
  if (client.ask_control(camera) == GvcpClient::Control::taken) throw in_use(camera);
  Ref<ArvDevice> device =
      parse_with(arv_gv_device_new, to_glib(*host).get(), to_glib(camera).get(), failure.out());
  if (device) return std::make_shared<GigeSource>(std::move(device));
  if (client.ask_control(camera) == GvcpClient::Control::taken) throw in_use(camera);
  return nullptr;
}

InputError unreachable(Address camera, const AravisError& failure) {
  if (!failure) {
    return InputError(fmt::format(
        "there is no route to a camera at {}. Give a network interface an address in its subnet.",
        address_text(camera)));
  }
  return InputError(fmt::format(
      "no camera answers at {} ({}). Check its power, cable and address; 'cugrab list' shows the "
      "cameras in reach.",
      address_text(camera), failure.message()));
}

OpenedSource with_search(std::shared_ptr<GigeSource> first, Search search) {
  auto find = [search, identity = first->identity(), address = first->address(),
               client = std::make_shared<GvcpClient>()]() mutable -> std::shared_ptr<Source> {
    const std::optional<Address> found =
        client->locate(identity, address, search == Search::every_network);
    if (!found || client->ask_control(*found) != GvcpClient::Control::free) return nullptr;
    address = *found;
    AravisError failure;
    std::shared_ptr<GigeSource> source = try_connect(address, std::nullopt, failure);
    return source && source->identity() == identity ? source : nullptr;
  };
  return {std::move(first), std::move(find)};
}

}  // namespace

OpenedSource open_gige(Address address, Search search) {
  AravisError failure;
  if (auto source = try_connect(address, std::nullopt, failure)) {
    return with_search(std::move(source), search);
  }
  if (search == Search::every_network) {
    for (const GigeCamera& camera : discover_gige_cameras()) {
      if (camera.address == address && !camera.host) throw InputError(camera.info.problem);
    }
  }
  throw unreachable(address, failure);
}

OpenedSource open_gige(const GigeCamera& camera) {
  if (!camera.host) throw InputError(camera.info.problem);
  AravisError failure;
  auto source = try_connect(camera.address, camera.host, failure);
  if (!source) throw unreachable(camera.address, failure);
  return with_search(std::move(source), Search::every_network);
}

std::optional<OpenedSource> open_gige(const std::string& name) {
  Ref<ArvDevice> device =
      parse_with(arv_interface_open_device, arv_gv_interface_get_instance(), name.c_str(), nullptr);
  if (!device) return std::nullopt;
  return with_search(std::make_shared<GigeSource>(std::move(device)), Search::every_network);
}

}  // namespace cugrab::detail
