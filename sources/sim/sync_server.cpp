#include "sync_server.hpp"

#include <algorithm>
#include <array>

#include "chance.hpp"
#include "gvcp_messages.hpp"

namespace cugrab::detail {
namespace {

constexpr std::uint16_t exposure_start_id = 0x9000;
constexpr std::uint16_t exposure_end_id = 0x9001;

}  // namespace

void SyncServer::describe(Description& description) {
  Description& d = description;
  constexpr Description::Range<std::int64_t> word{0, 0, UINT32_MAX};
  d.begin_category("ActionControl");
  d.add_integer({"ActionDeviceKey", "An action command must have this device key."},
                Register::action_device_key, word);
  d.add_integer({"ActionGroupKey", "An action command must have this group key."},
                Register::action_group_key, word);
  d.add_integer({"ActionGroupMask", "An action command's mask must share a bit with this."},
                Register::action_group_mask, word);
  d.add_constant({"ActionQueueSize", "How many scheduled actions can wait."}, Shutter::queue_size);

  d.begin_category("EventControl");
  d.add_choice({"EventSelector", "Which event."}, Register::event_selector,
               Description::numbered({"ExposureStart", "ExposureEnd"}), {"EventNotification"});
  d.add_choice({"EventNotification", "Sends the selected event.", Description::Settable::always,
                "EventSelector", 2},
               Register::notify_exposure_start, Description::numbered({"Off", "On"}));
  d.add_constant({"EventExposureStart", "The event's id."}, exposure_start_id);
  d.add_constant({"EventExposureEnd", "The event's id."}, exposure_end_id);
}

SyncServer::SyncServer(VirtualCamera& camera) : camera_(camera) {
  camera_.on_exposure([this](const ScheduledFrame& frame) { on_exposure(frame); });
}

SyncServer::~SyncServer() {
  camera_.on_exposure(nullptr);
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void SyncServer::act(const ControlSockets::Request& asked, const ControlSockets& sockets) const {
  const Datagram& request = asked.datagram;
  const bool is_scheduled = (request.bytes[1] & gvcp::is_scheduled) != 0;
  const std::uint8_t* body = &request.bytes[gvcp::header_bytes];
  const Registers registers = camera_.registers();
  if (!fits(gvcp::header_bytes, is_scheduled ? gvcp::scheduled_action_bytes : gvcp::action_bytes,
            request.size) ||
      load<std::uint32_t>(body) != registers.get(Register::action_device_key) ||
      load<std::uint32_t>(body + 4) != registers.get(Register::action_group_key) ||
      (load<std::uint32_t>(body + 8) & registers.get(Register::action_group_mask)) == 0) {
    return;
  }
  std::optional<std::chrono::nanoseconds> time;
  if (is_scheduled)
    time.emplace(std::min<std::uint64_t>(load<std::uint64_t>(body + 12), INT64_MAX));
  const ActionStatus status = camera_.act(time);
  if ((request.bytes[1] & gvcp::wants_answer) == 0) return;

  std::uint16_t code = gvcp::success;
  if (status == ActionStatus::late) code = gvcp::action_late;
  if (status == ActionStatus::no_clock) code = gvcp::no_reference_time;
  if (status == ActionStatus::queue_full) code = gvcp::action_overflow;
  std::array<std::uint8_t, gvcp::header_bytes> answer{};
  Writer header(answer.data());
  header.put(code, 2).put(gvcp::action + 1, 2).put(0, 2);
  header.put(load<std::uint16_t>(&request.bytes[6]), 2);
  sockets.reply(asked, {answer.data(), answer.size()});
}

void SyncServer::follow(const std::uint8_t* bootstrap) {
  const auto word = [&](std::uint32_t address) { return load<std::uint32_t>(bootstrap + address); };
  const std::lock_guard lock(mutex_);
  route_ = {word(gvcp::ip_address),
            {word(gvcp::message_address), static_cast<std::uint16_t>(word(gvcp::message_port))},
            std::chrono::milliseconds(std::min(word(gvcp::message_timeout_ms), 1000U)),
            word(gvcp::message_retries)};
  if (route_.host.port == 0) {
    pending_.clear();
  } else if (!thread_.joinable()) {
    thread_ = std::thread([this] { run(); });
  }
}

void SyncServer::on_exposure(const ScheduledFrame& frame) {
  constexpr std::size_t most_pending = 1024;
  const Registers& registers = frame.registers;
  const auto add = [&](Register notifies, std::uint16_t event, std::chrono::nanoseconds time) {
    if (!registers.get<bool>(notifies)) return;
    const std::lock_guard lock(mutex_);
    if (route_.host.port == 0 || pending_.size() >= most_pending) return;
    pending_.push_back({event, frame.number.id, frame.has_extended_ids(), time,
                        registers.real(Register::packet_loss)});
    changed_.notify_all();
  };
  add(Register::notify_exposure_start, exposure_start_id, frame.camera_time);
  add(Register::notify_exposure_end, exposure_end_id,
      frame.camera_time + from_seconds(registers.real(Register::exposure_us) / 1e6));
}

void SyncServer::run() noexcept {
  std::optional<UdpSocket> socket;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !pending_.empty(); });
    if (closing_) return;
    const Pending pending = pending_.front();
    const Route route = route_;
    pending_.pop_front();
    lock.unlock();
    try {
      const bool is_bound = socket && socket->local().address == route.own;
      if (is_bound || socket.emplace().bind({route.own, 0})) deliver(*socket, pending, route);
    } catch (...) {
      camera_.fail(std::current_exception());
    }
    lock.lock();
  }
}

/// SimPacketLoss loses both the messages and their acknowledgements.
void SyncServer::deliver(const UdpSocket& socket, const Pending& pending, const Route& route) {
  id_ = id_ % UINT16_MAX + 1;
  const bool wants_answer = route.timeout.count() > 0;
  const bool is_long = pending.has_long_id;
  const std::size_t size = is_long ? gvcp::long_event_bytes : gvcp::event_bytes;
  std::array<std::uint8_t, gvcp::header_bytes + gvcp::long_event_bytes> bytes{};
  Writer message(bytes.data());
  message.put(gvcp::key, 1);
  message.put((wants_answer ? gvcp::wants_answer : 0) | (is_long ? gvcp::has_long_ids : 0), 1);
  message.put(gvcp::event, 2).put(size, 2).put(id_, 2);
  message.put(is_long ? size : 0, 2).put(pending.event, 2).put(0, 2);
  if (is_long) message.put(0, 2);
  message.put(pending.frame_id, is_long ? 8 : 2).put(pending.time.count(), 8);

  for (std::uint64_t attempt = 0; attempt <= route.retries && !closing_; ++attempt) {
    if (chance({id_, attempt, 0}) >= pending.loss) {
      socket.send(route.host, {bytes.data(), message.size()});
    }
    if (!wants_answer) return;
    const Clock::time_point deadline = from_now(route.timeout);
    while (const std::optional<Datagram> answer = socket.receive_until(deadline)) {
      if (load<std::uint16_t>(&answer->bytes[2]) == gvcp::event + 1 &&
          load<std::uint16_t>(&answer->bytes[6]) == id_ &&
          chance({id_, attempt, 1}) >= pending.loss) {
        return;
      }
    }
  }
}

}  // namespace cugrab::detail
