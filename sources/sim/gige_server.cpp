#include "gige_server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "cugrab/internal/write_log.hpp"
#include "gige.hpp"
#include "gvcp_messages.hpp"
#include "gvsp_sender.hpp"
#include "simulator_features.hpp"
#include "simulators.hpp"

namespace cugrab::detail {
namespace {

constexpr std::uint32_t xml_address = 0x100000;
constexpr std::uint32_t smallest_packet_bytes = 576;

/// A host may write these parts of the bootstrap registers, and they last through a power cut.
constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 5> stored_registers{{
    {gvcp::ip_methods, 4},
    {gvcp::user_name, 16},
    {gvcp::persistent_address, 4},
    {gvcp::persistent_mask, 4},
    {gvcp::persistent_gateway, 4},
}};

bool is_write_protected(std::uint32_t address, std::size_t size) {
  const auto holds = [&](const auto& part) {
    return address >= part.first && fits(address - part.first, size, part.second);
  };
  return address < gvcp::heartbeat_ms &&
         std::none_of(stored_registers.begin(), stored_registers.end(), holds);
}

gvcp::Status status_of(Reply reply) {
  return reply == Reply::done ? gvcp::success : gvcp::invalid_parameter;
}

}  // namespace

/// Reaches the registers from the server's own thread.
class GigeServer::OwnPort final : public Port {
 public:
  explicit OwnPort(GigeServer& server) : server_(server) {}

  Reply read(std::uint64_t address, std::size_t size, void* out) override {
    return reply_of(
        server_.fetch(static_cast<std::uint32_t>(address), size, static_cast<std::uint8_t*>(out)));
  }

  Reply write(std::uint64_t address, std::size_t size, const void* data) override {
    return reply_of(server_.store(static_cast<std::uint32_t>(address),
                                  {static_cast<const std::uint8_t*>(data), size}));
  }

 private:
  static Reply reply_of(gvcp::Status status) {
    return status == gvcp::success ? Reply::done : Reply::refused;
  }

  GigeServer& server_;
};

GigeServer::GigeServer(SenderFactory make_sender, std::optional<Publication> publication)
    : make_sender_(std::move(make_sender)),
      publication_(std::move(publication)),
      sockets_(publication_ ? std::optional(publication_->network) : std::nullopt),
      address_(sockets_.address()),
      camera_(std::make_shared<VirtualCamera>(
          VirtualCamera::LinkOptions{serial(), ByteOrder::big, true, describe_gige_link, true})),
      sender_(make_sender_(*camera_, address_)) {
  serve(std::nullopt);
  thread_ = std::thread([this] { run(); });
}

GigeServer::~GigeServer() {
  closing_ = true;
  sockets_.interrupt();
  thread_.join();
}

std::string GigeServer::serial() const {
  return publication_ ? fmt::format("SIM-{:08X}", address_)
                      : fmt::format("SIM-GIGE-{}", address_ & 0xFFU);
}

void GigeServer::run() noexcept {
  while (!closing_) {
    try {
      serve(sockets_.receive(std::chrono::milliseconds(publication_ ? 100 : 1000)));
    } catch (const std::exception& error) {
      write_log(LogLevel::error, error.what());
    }
  }
}

void GigeServer::serve(const std::optional<Request>& request) {
  const std::optional<std::uint64_t> power_cycle = camera_->power_cycle();
  if (!power_cycle) return;
  if (std::exchange(power_cycle_, power_cycle) != power_cycle) power_on();
  if (publication_) {
    // A request that has waited for a busy server still counts as a heartbeat.
    if (request && controller_ == request->datagram.sender) controller_heard_ = Clock::now();
    watch_heartbeat();
    log_failure();
  }
  if (!request) return;
  const Datagram& datagram = request->datagram;
  if (datagram.size < gvcp::header_bytes || datagram.bytes[0] != gvcp::key) return;
  // Frames must come from the camera's present address, which this request has shown to be usable.
  if (!request->is_broadcast && sender_address_ != sockets_.address()) {
    sender_ = make_sender_(*camera_, sockets_.address());
    sender_address_ = sockets_.address();
    Writer(&bootstrap_[gvcp::stream_source_port]).put(sender_->port(), 4);
    apply_stream_registers();
  }
  const auto command = load<std::uint16_t>(&datagram.bytes[2]);
  if (command == gvcp::force_ip && publication_) return force_address(*request);
  if (command == gvcp::action) return sync_.act(*request, sockets_);
  if (request->is_broadcast && command != gvcp::discover) return;
  command == gvcp::resend ? resend(datagram) : answer(*request);
}

void GigeServer::power_on() {
  constexpr std::uint32_t big_endian_utf8 = 0x80000001;
  // The camera has a serial number and a user-defined name, takes several registers in a command,
  // writes memory, and resends.
  constexpr std::uint32_t capabilities = 0xC0000007;
  // It tells the host how long the camera may be silent.
  const std::uint32_t heartbeat_ms = publication_ ? 3000 : 1500;
  const auto at = [&](std::uint32_t address) { return Writer(&bootstrap_[address]); };
  const auto put_text = [&](std::uint32_t address, const std::string& text) {
    std::copy(text.begin(), text.end(), &bootstrap_[address]);
  };
  const auto before = std::exchange(bootstrap_, {});
  for (const auto& [address, size] : stored_registers) {
    std::memcpy(&bootstrap_[address], &before[address], size);
  }
  controller_.reset();
  kept_reply_ = {};
  at(gvcp::version).put(2, 2);
  at(gvcp::device_mode).put(big_endian_utf8, 4);
  at(gvcp::mac_address).put(0x0200, 2).put(address_, 4);
  at(gvcp::ip_address).put(address_, 4);
  put_text(gvcp::vendor_name, "cugrab");
  put_text(gvcp::model_name, "Simulator");
  put_text(gvcp::serial_number, serial());
  put_text(gvcp::description_url,
           fmt::format("Local:simulator.xml;{:x};{:x}", xml_address, camera_->xml().size()));
  at(gvcp::stream_channels).put(1, 4);
  at(gvcp::capabilities).put(capabilities | gvcp::can_synchronize, 4);
  at(gvcp::message_channels).put(1, 4);
  at(gvcp::heartbeat_ms).put(heartbeat_ms, 4);
  at(gvcp::ticks_a_second).put(1'000'000'000, 8);
  at(gvcp::packet_size).put(1500, 4);
  at(gvcp::stream_source_port).put(sender_->port(), 4);
  apply_stream_registers();
  if (!publication_) return;
  take_stored_address();
  OwnPort registers(*this);
  publication_->configure(*camera_, registers);
}

void GigeServer::answer(const Request& request) {
  const Datagram& asked = request.datagram;
  const auto command = load<std::uint16_t>(&asked.bytes[2]);
  const auto id = load<std::uint16_t>(&asked.bytes[6]);
  // A host that has missed an answer asks again, and a trigger must not fire twice for that.
  if (kept_reply_.sender == asked.sender && load<std::uint16_t>(&kept_reply_.bytes[6]) == id &&
      load<std::uint16_t>(&kept_reply_.bytes[2]) == command + 1) {
    return sockets_.reply(request, {kept_reply_.bytes.data(), kept_reply_.size});
  }
  reply_ = {asked.sender, {}, gvcp::header_bytes};
  const gvcp::Status status = perform(asked);
  if (status != gvcp::success) reply_.size = gvcp::header_bytes;
  Writer header(reply_.bytes.data());
  header.put(status, 2).put(command + 1, 2).put(reply_.size - gvcp::header_bytes, 2).put(id, 2);
  const bool only_reads =
      command == gvcp::discover || command == gvcp::read_register || command == gvcp::read_memory;
  if (!only_reads && status == gvcp::success) {
    kept_reply_ = reply_;
  } else if (kept_reply_.sender == asked.sender) {
    kept_reply_ = {};  // The host has gone on, and will use that id again when its ids wrap.
  }
  sockets_.reply(request, {reply_.bytes.data(), reply_.size});
}

gvcp::Status GigeServer::perform(const Datagram& request) {
  constexpr std::uint32_t exclusive = 1;
  const auto command = load<std::uint16_t>(&request.bytes[2]);
  if (command == gvcp::discover) return read(0, gvcp::discovery_end);
  if ((word(gvcp::privilege) & exclusive) != 0 && !(controller_ == request.sender)) {
    return gvcp::access_denied;
  }
  if (request.size < gvcp::header_bytes + 4) return gvcp::invalid_parameter;

  const Bytes body{&request.bytes[gvcp::header_bytes], request.size - gvcp::header_bytes};
  const auto word_at = [&](std::size_t offset) { return load<std::uint32_t>(body.data + offset); };
  gvcp::Status status = gvcp::success;
  switch (command) {
    case gvcp::read_register:
      for (std::size_t at = 0; at + 4 <= body.size && status == gvcp::success; at += 4) {
        status = read(word_at(at), 4);
      }
      return status;
    case gvcp::write_register:
      if (body.size % 8 != 0) return gvcp::invalid_parameter;
      put_in_reply(body.size / 8);
      for (std::size_t at = 0; at < body.size && status == gvcp::success; at += 8) {
        status = write(request.sender, word_at(at), {body.data + at + 4, 4});
      }
      return status;
    case gvcp::read_memory:
      put_in_reply(word_at(0));
      return read(word_at(0), load<std::uint16_t>(body.data + 6));
    case gvcp::write_memory:
      put_in_reply(body.size - 4);
      return write(request.sender, word_at(0), {body.data + 4, body.size - 4});
    default: return gvcp::not_implemented;
  }
}

void GigeServer::put_in_reply(std::size_t value) {
  reply_.size += Writer(&reply_.bytes[reply_.size]).put(value, 4).size();
}

void GigeServer::resend(const Datagram& request) {
  const std::uint8_t* body = &request.bytes[gvcp::header_bytes];
  const bool long_ids = (request.bytes[1] & gvcp::has_long_ids) != 0;
  sender_->resend(long_ids ? load<std::uint64_t>(body + 12) : load<std::uint16_t>(body + 2),
                  load<std::uint32_t>(body + 4), load<std::uint32_t>(body + 8));
}

gvcp::Status GigeServer::read(std::uint32_t address, std::size_t size) {
  if (!fits(reply_.size, size, reply_.bytes.size())) return gvcp::invalid_parameter;
  std::uint8_t* out = reply_.bytes.data() + std::exchange(reply_.size, reply_.size + size);
  return fetch(address, size, out);
}

gvcp::Status GigeServer::fetch(std::uint32_t address, std::size_t size, std::uint8_t* out) const {
  const std::string& xml = camera_->xml();
  if (fits(address, size, bootstrap_.size())) {
    std::memcpy(out, bootstrap_.data() + address, size);
  } else if (address >= xml_address && address - xml_address <= xml.size()) {
    xml.copy(reinterpret_cast<char*>(out), size, address - xml_address);
  } else {
    return status_of(camera_->read(address, size, out));
  }
  return gvcp::success;
}

gvcp::Status GigeServer::write(const Endpoint& sender, std::uint32_t address, Bytes data) {
  const bool may_write = controller_ ? *controller_ == sender : address == gvcp::privilege;
  if (!may_write) return gvcp::access_denied;
  if (is_write_protected(address, data.size)) return gvcp::write_protected;
  if (address == Registers::text_address && !may_show(data)) return gvcp::access_denied;
  const gvcp::Status status = store(address, data);
  controller_ = word(gvcp::privilege) != 0 ? std::optional(sender) : std::nullopt;
  controller_heard_ = Clock::now();
  if (publication_ && !controller_) end_control();
  return status;
}

gvcp::Status GigeServer::store(std::uint32_t address, Bytes data) {
  if (!fits(address, data.size, bootstrap_.size())) {
    return status_of(camera_->write(address, data.size, data.data));
  }
  std::memcpy(bootstrap_.data() + address, data.data, data.size);
  apply_stream_registers();
  return gvcp::success;
}

void GigeServer::apply_stream_registers() {
  constexpr std::uint8_t fire_test_packet = 0x80;
  sync_.follow(bootstrap_.data());
  sender_->set_route(
      {{word(gvcp::stream_address), static_cast<std::uint16_t>(word(gvcp::stream_port))},
       std::max(word(gvcp::packet_size) & 0xFFFFU, smallest_packet_bytes),
       std::chrono::nanoseconds(word(gvcp::packet_delay))});
  if (bootstrap_[gvcp::packet_size] < fire_test_packet) return;
  bootstrap_[gvcp::packet_size] -= fire_test_packet;
  sender_->send_test_packet();
}

std::uint32_t GigeServer::word(std::uint32_t address) const {
  return load<std::uint32_t>(&bootstrap_[address]);
}

OpenedSource open_gige_simulator() {
  const auto server = std::make_shared<GigeServer>(
      [](VirtualCamera& camera, Address own) { return std::make_unique<GvspSender>(camera, own); });
  // Each source keeps the server running.
  const std::shared_ptr<SimulatorState> state(server, server->camera().get());
  const auto with_state = [state](std::shared_ptr<Source> source) {
    if (source) static_cast<GenicamSource&>(*source).set_simulator(state);
    return source;
  };
  const OpenedSource opened = open_gige(server->address(), Search::same_address);
  return {with_state(opened.source),
          [with_state, find = opened.find] { return with_state(find()); }};
}

}  // namespace cugrab::detail
