#include "gige_addressing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/wire.hpp"
#include "gvcp.hpp"
#include "subnet.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

/// Reads and writes the registers of one camera.
class RegisterClient {
 public:
  explicit RegisterClient(const GigeCamera& camera) : camera_{camera.address, gvcp::port} {
    // If that fails, the routing table chooses the address.
    static_cast<void>(socket_.bind({camera.host.value_or(0), 0}));
  }

  [[nodiscard]] std::uint32_t read(std::uint32_t address) {
    return load<std::uint32_t>(&exchange(address, std::nullopt).bytes[gvcp::header_bytes]);
  }
  void write(std::uint32_t address, std::uint32_t value) { exchange(address, value); }

 private:
  Datagram exchange(std::uint32_t address, std::optional<std::uint32_t> value) {
    const std::uint16_t command = value ? gvcp::write_register : gvcp::read_register;
    std::array<std::uint8_t, gvcp::header_bytes + 8> bytes{};
    Writer message(bytes.data());
    message.put(gvcp::key, 1).put(gvcp::wants_answer, 1).put(command, 2);
    message.put(value ? 8 : 4, 2).put(++id_, 2).put(address, 4);
    if (value) message.put(*value, 4);
    for (int attempt = 0; attempt < 5; ++attempt) {
      socket_.send(camera_, {bytes.data(), message.size()});
      const std::optional<Datagram> reply = wait_for_answer(command);
      if (!reply) continue;
      const auto status = load<std::uint16_t>(reply->bytes.data());
      if (status == gvcp::success) return *reply;
      throw CameraError(fmt::format("it refused to {} register {:#x}, with status {:#x}.",
                                    value ? "write" : "read", address, status));
    }
    throw CameraError(fmt::format("it does not answer at {}.", address_text(camera_.address)));
  }

  [[nodiscard]] std::optional<Datagram> wait_for_answer(std::uint16_t command) const {
    constexpr std::uint16_t pending = 0x89;  // A camera that writes to flash may ask for time.
    const Clock::time_point latest = from_now(10s);
    Clock::time_point deadline = from_now(500ms);
    while (const std::optional<Datagram> reply = socket_.receive_until(deadline)) {
      if (reply->sender.address != camera_.address ||
          load<std::uint16_t>(&reply->bytes[6]) != id_) {
        continue;
      }
      const auto answer = load<std::uint16_t>(&reply->bytes[2]);
      if (answer == command + 1) return reply;
      if (answer != pending) continue;
      const std::chrono::milliseconds asked(load<std::uint16_t>(&reply->bytes[10]));
      deadline = std::min(latest, from_now(asked + 500ms));
    }
    return std::nullopt;
  }

  UdpSocket socket_;
  Endpoint camera_;
  std::uint16_t id_ = 0;
};

/// Returns whether the camera has acknowledged the command, which not every camera does.
bool send_force_ip(const GigeCamera& camera, const AddressSetting& setting) {
  constexpr std::uint16_t id = 1;
  std::array<std::uint8_t, gvcp::header_bytes + gvcp::force_ip_bytes> bytes{};
  Writer header(bytes.data());
  header.put(gvcp::key, 1).put(gvcp::wants_answer, 1).put(gvcp::force_ip, 2);
  header.put(gvcp::force_ip_bytes, 2).put(id, 2);
  std::uint8_t* body = &bytes[gvcp::header_bytes];
  std::copy(camera.mac.begin(), camera.mac.end(), body + gvcp::forced_mac);
  Writer(body + gvcp::forced_address).put(setting.address, 4);
  Writer(body + gvcp::forced_mask).put(setting.netmask, 4);
  Writer(body + gvcp::forced_gateway).put(setting.gateway, 4);

  // The camera answers from its new address, so the command leaves from that subnet if it can.
  NetworkInterface from = camera.network;
  from.address = host_towards(from.index, setting.address, setting.netmask).value_or(from.address);
  const UdpSocket socket;
  send_to_cameras(socket, from, {bytes.data(), bytes.size()});
  const Clock::time_point deadline = from_now(200ms);
  while (const std::optional<Datagram> reply = socket.receive_until(deadline)) {
    if (load<std::uint16_t>(&reply->bytes[2]) != gvcp::force_ip + 1) continue;
    const auto status = load<std::uint16_t>(reply->bytes.data());
    if (status == gvcp::success) return true;
    throw CameraError(fmt::format(
        "camera '{}' refused the address {}, with status {:#x}. Close any program that uses it.",
        camera.info.id, subnet_text(setting.address, setting.netmask), status));
  }
  return false;
}

}  // namespace

GigeCamera force_address(const GigeCamera& camera, const AddressSetting& setting) {
  const auto is_same = [&](const GigeCamera& heard) {
    return heard.mac == camera.mac && heard.info.id == camera.info.id;
  };
  const auto has_moved = [&](const GigeCamera& heard) {
    return is_same(heard) && heard.address == setting.address && heard.netmask == setting.netmask;
  };
  if (has_moved(camera)) return camera;
  bool is_acknowledged = false;
  std::optional<GigeCamera> last = camera;
  for (const Clock::time_point deadline = from_now(5s); Clock::now() < deadline;) {
    // A camera that is silent may be restarting its network, and is left to do that.
    if (last && !is_acknowledged) is_acknowledged = send_force_ip(camera, setting);
    const std::vector<GigeCamera> cameras = discover_gige_cameras(has_moved);
    const auto found = std::find_if(cameras.begin(), cameras.end(), is_same);
    last = found == cameras.end() ? std::nullopt : std::optional(*found);
    if (last && has_moved(*last)) return *last;
  }
  const std::string wanted = subnet_text(setting.address, setting.netmask);
  if (!last) {
    throw CameraError(fmt::format(
        "camera '{}' has not been heard since it was sent the address {}. A firewall or rp_filter "
        "may drop its answers. Cutting its power ends a temporary address.",
        camera.info.id, wanted));
  }
  throw CameraError(fmt::format(
      "camera '{}' {} the address {}, and is still at {}. A camera keeps its address while a "
      "program controls it, on this machine or another.",
      camera.info.id, is_acknowledged ? "acknowledged but did not take" : "did not take", wanted,
      subnet_text(last->address, last->netmask)));
}

void store_address(const GigeCamera& camera, const AddressSetting& setting) {
  constexpr std::uint32_t control = 2;
  RegisterClient client(camera);
  const auto write_and_check = [&](std::uint32_t address, std::uint32_t value) {
    client.write(address, value);
    const std::uint32_t kept = client.read(address);
    if (kept == value) return;
    throw CameraError(
        fmt::format("its register {:#x} holds {:#x} in place of {:#x}.", address, kept, value));
  };
  FirstFailure steps;
  if (steps.attempt([&] { client.write(gvcp::privilege, control); })) {
    steps.attempt([&] {
      write_and_check(gvcp::persistent_address, setting.address);
      write_and_check(gvcp::persistent_mask, setting.netmask);
      write_and_check(gvcp::persistent_gateway, setting.gateway);
      // This comes last, so that a camera never starts with half a setting.
      write_and_check(gvcp::ip_methods,
                      client.read(gvcp::ip_methods) | gvcp::uses_persistent_address);
    });
    // A camera that misses this frees itself at its heartbeat timeout.
    static_cast<void>(failure_of([&] { client.write(gvcp::privilege, 0); }));
  }
  try {
    steps.rethrow_if_failed();
  } catch (const CameraError& error) {
    throw CameraError(
        fmt::format("camera '{}' is at {}, but did not store a persistent address: {}",
                    camera.info.id, camera.info.address, error.what()));
  }
}

}  // namespace cugrab::detail
