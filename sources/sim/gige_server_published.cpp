#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/internal/write_log.hpp"
#include "gige_server.hpp"
#include "gvcp_messages.hpp"
#include "subnet.hpp"

// These are the parts of `GigeServer` that only a camera for other programs needs.
namespace cugrab::detail {

void GigeServer::force_address(const Request& request) {
  const Datagram& asked = request.datagram;
  const std::uint8_t* body = &asked.bytes[gvcp::header_bytes];
  const std::uint8_t* mac = &bootstrap_[gvcp::mac_address];
  if (asked.size < gvcp::header_bytes + gvcp::force_ip_bytes || controller_ ||
      !std::equal(mac, mac + 6, body + gvcp::forced_mac)) {
    return;
  }
  const auto address = load<Address>(body + gvcp::forced_address);
  const auto netmask = load<Address>(body + gvcp::forced_mask);
  // The address 0 asks a camera to choose its address as it does at power-on.
  if (address == 0) return take_stored_address();
  const bool is_valid = !why_unassignable(address, netmask);
  if (is_valid) take_address(address, netmask, load<Address>(body + gvcp::forced_gateway));
  if ((asked.bytes[1] & gvcp::wants_answer) == 0) return;
  std::array<std::uint8_t, gvcp::header_bytes> bytes{};
  Writer header(bytes.data());
  header.put(is_valid ? gvcp::success : gvcp::invalid_parameter, 2).put(gvcp::force_ip + 1, 2);
  header.put(0, 2).put(load<std::uint16_t>(&asked.bytes[6]), 2);
  sockets_.reply(request, {bytes.data(), bytes.size()});
}

void GigeServer::take_address(Address address, Address netmask, Address gateway) {
  if (address != sockets_.address()) {
    write_log(LogLevel::info,
              fmt::format("the simulator's address is now {}.", subnet_text(address, netmask)));
  }
  sockets_.move_to(address, netmask);
  Writer(&bootstrap_[gvcp::ip_address]).put(address, 4);
  Writer(&bootstrap_[gvcp::subnet_mask]).put(netmask, 4);
  Writer(&bootstrap_[gvcp::gateway]).put(gateway, 4);
}

void GigeServer::take_stored_address() {
  Writer(&bootstrap_[gvcp::supported_ip_methods]).put(gvcp::uses_persistent_address, 4);
  const Address address = word(gvcp::persistent_address);
  const Address netmask = word(gvcp::persistent_mask);
  if ((word(gvcp::ip_methods) & gvcp::uses_persistent_address) != 0 &&
      !why_unassignable(address, netmask)) {
    return take_address(address, netmask, word(gvcp::persistent_gateway));
  }
  take_address(sockets_.home().address, sockets_.home().netmask, 0);
}

void GigeServer::watch_heartbeat() {
  const std::chrono::milliseconds timeout(std::max(word(gvcp::heartbeat_ms), 500U));
  if (!controller_ || Clock::now() - controller_heard_ <= timeout) return;
  write_log(
      LogLevel::info,
      fmt::format("the client at {} has been silent for {} ms, so the simulator is free again.",
                  address_text(controller_->address), timeout.count()));
  end_control();
}

/// The next client finds the settings as they are, but no stream.
void GigeServer::end_control() {
  controller_.reset();
  kept_reply_ = {};
  constexpr std::array<std::uint8_t, Registers::cell_bytes> one{0, 0, 0, 0, 0, 0, 0, 1};
  store(Registers::address(Register::stop), {one.data(), one.size()});
  constexpr std::array<std::uint8_t, 4> zero{};
  for (const auto address :
       std::array<std::uint32_t, 3>{gvcp::privilege, gvcp::stream_port, gvcp::message_port}) {
    store(address, {zero.data(), zero.size()});
  }
}

/// A client on another machine must not choose which of this machine's files are sent to it. It may
/// write the path that is already set, as it does when it restores its settings.
bool GigeServer::may_show(Bytes path) const {
  if (is_loopback(address_)) return true;
  std::array<std::uint8_t, Registers::text_bytes> present{};
  fetch(Registers::text_address, present.size(), present.data());
  return std::equal(path.data, std::find(path.data, path.data + path.size, 0), present.begin(),
                    std::find(present.begin(), present.end(), 0));
}

/// The protocol cannot tell a client why no frames come, so the reason goes to the log.
void GigeServer::log_failure() {
  for (const std::string& warning : camera_->take_warnings()) write_log(LogLevel::warning, warning);
  try {
    if (const std::exception_ptr refusal = camera_->take_refusal()) std::rethrow_exception(refusal);
    camera_->throw_if_failed();
    logged_failure_.clear();
  } catch (const std::exception& error) {
    if (std::exchange(logged_failure_, error.what()) != error.what()) {
      write_log(LogLevel::error, error.what());
    }
  }
}

}  // namespace cugrab::detail
