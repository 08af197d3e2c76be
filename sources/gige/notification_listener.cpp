#include "cugrab/notification_listener.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "cugrab/internal/kept_setup.hpp"
#include "cugrab/internal/thread_group.hpp"
#include "cugrab/internal/wire.hpp"
#include "gige_control.hpp"
#include "gvcp_messages.hpp"

namespace cugrab {
namespace detail {

/// Receives, acknowledges and queues what a camera sends on GigE Vision's message channel.
class MessageChannel : Immovable {
 public:
  MessageChannel(const Camera& camera, std::vector<std::string> events)
      : events_(std::move(events)), queue_(4096) {
    require_events(camera);
    if (!socket_.bind({})) throw CameraError("there is no free port for the camera's events.");
    setup_.emplace(camera, "a NotificationListener", [this](Source& source) { open(source); });
    thread_.add_background([this] {
      while (!thread_.is_cancelled()) {
        if (const auto message = socket_.receive(std::chrono::milliseconds(100))) take(*message);
      }
    });
  }

  ~MessageChannel() {
    setup_->undo([this](Source& source) {
      dynamic_cast<GigeControl&>(source).registers().write(gvcp::message_port, 0);
      for (const std::string& event : events_) notify(source.features(), event, {"Off"});
    });
    thread_.cancel();
    socket_.interrupt();
  }

  bool wait_for(std::chrono::nanoseconds timeout, CameraNotification& next) {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_until(lock, from_now(timeout), [&] { return taken_ < added_; })) {
      return false;
    }
    next = queue_[taken_++ % queue_.size()];
    return true;
  }

  [[nodiscard]] std::uint64_t dropped() {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

 private:
  /// Holds what a reconnection may change.
  struct Connection {
    Address camera = 0;
    std::uint64_t ticks_a_second = 0;
    std::map<std::int64_t, std::string> names{};
    std::optional<std::uint16_t> last_message{};
  };

  void require_events(const Camera& camera) const {
    if (events_.empty()) throw InputError("name at least one event, such as ExposureEnd.");
    require_gige(camera, "events");
    if (!camera.has_feature("EventSelector")) {
      throw InputError(
          fmt::format("camera '{}' sends no events: it lacks EventSelector.", camera.info().id));
    }
    const std::vector<std::string> choices = camera.feature("EventSelector").choices;
    for (const std::string& event : events_) {
      if (std::count(choices.begin(), choices.end(), event) > 0) continue;
      throw InputError(fmt::format("camera '{}' has no event '{}'. It has: {}.", camera.info().id,
                                   event, fmt::join(choices, ", ")));
    }
  }

  static void notify(const FeatureMap& features, const std::string& event,
                     std::initializer_list<const char*> values) {
    features.at("EventSelector").set(event);
    const Feature& notification = features.at("EventNotification");
    notification.set(first_offered(notification.info().choices, values));
  }

  void open(Source& source) {
    auto& camera = dynamic_cast<GigeControl&>(source);
    const FeatureMap& features = source.features();
    Connection connection{camera.address(), camera.ticks_a_second()};
    for (const std::string& event : events_) {
      notify(features, event, {"On", "GenICamEvent", "GigEVisionEvent"});
      // Descriptions from before the standard named the ids use the selector's own numbers.
      const FeatureValue stated = features.try_get("Event" + event).value_or(FeatureValue());
      const auto* id = std::get_if<std::int64_t>(&stated);
      connection.names[id != nullptr ? *id : features.at("EventSelector").number()] = event;
    }
    {
      const std::lock_guard lock(mutex_);
      connection_ = std::move(connection);
    }
    CameraRegisters& registers = camera.registers();
    registers.write(gvcp::message_timeout_ms, 100);
    registers.write(gvcp::message_retries, 5);
    if (!registers.write(gvcp::message_address, camera.host_address()) ||
        !registers.write(gvcp::message_port, socket_.local().port)) {
      throw InputError("the camera refuses to open a message channel for its events.");
    }
  }

  void take(const Datagram& message) {
    const std::uint8_t* bytes = message.bytes.data();
    const auto command = load<std::uint16_t>(bytes + 2);
    const auto length = load<std::uint16_t>(bytes + 4);
    const auto id = load<std::uint16_t>(bytes + 6);
    const std::lock_guard lock(mutex_);
    if (message.sender.address != connection_.camera || bytes[0] != gvcp::key ||
        (command != gvcp::event && command != gvcp::event_data) ||
        !fits(gvcp::header_bytes, length, message.size)) {
      return;
    }
    if ((bytes[1] & gvcp::wants_answer) != 0) {
      std::array<std::uint8_t, gvcp::header_bytes> answer{};
      Writer(answer.data()).put(gvcp::success, 2).put(command + 1, 2).put(0, 2).put(id, 2);
      socket_.send(message.sender, {answer.data(), answer.size()});
      // A camera that has missed the answer sends the message again.
      if (std::exchange(connection_.last_message, id) == id) return;
    }
    const bool is_long = (bytes[1] & gvcp::has_long_ids) != 0;
    const std::size_t head_bytes = is_long ? gvcp::long_event_bytes : gvcp::event_bytes;
    for (Bytes rest{bytes + gvcp::header_bytes, length}; rest.size >= head_bytes;) {
      // Older cameras state no size. Their event with data then fills the message.
      std::size_t size = load<std::uint16_t>(rest.data);
      if (size < head_bytes || size > rest.size) {
        size = command == gvcp::event_data ? rest.size : head_bytes;
      }
      add({rest.data, size}, head_bytes);
      rest = {rest.data + size, rest.size - size};
    }
    arrived_.notify_all();
  }

  void add(Bytes event, std::size_t head_bytes) {
    if (added_ - taken_ == queue_.size()) {
      ++taken_;
      ++dropped_;
    }
    CameraNotification& slot = queue_[added_++ % queue_.size()];
    slot.id = load<std::uint16_t>(event.data + 2);
    const auto name = connection_.names.find(slot.id);
    slot.name = name != connection_.names.end() ? std::string_view(name->second) : "";
    slot.frame_id = head_bytes == gvcp::event_bytes ? load<std::uint16_t>(event.data + 6)
                                                    : load<std::uint64_t>(event.data + 8);
    const auto ticks = load<std::uint64_t>(event.data + head_bytes - 8);
    const std::uint64_t rate = connection_.ticks_a_second;
    // Without a rate, the frames carry the wall clock's time too.
    slot.camera_time = rate == 0
                           ? std::chrono::system_clock::now().time_since_epoch()
                           : std::chrono::nanoseconds(rescale_ticks(ticks, rate, std::nano::den));
    slot.arrival = Clock::now();
    slot.data.assign(event.data + head_bytes, event.data + event.size);
  }

  std::vector<std::string> events_;
  UdpSocket socket_;

  std::mutex mutex_;
  std::condition_variable arrived_;
  Connection connection_;
  std::vector<CameraNotification> queue_;
  std::uint64_t added_ = 0;
  std::uint64_t taken_ = 0;
  std::uint64_t dropped_ = 0;

  std::optional<KeptSetup> setup_;
  ThreadGroup thread_;
};

}  // namespace detail

NotificationListener::NotificationListener(Camera& camera, const std::vector<std::string>& events)
    : channel_(std::make_unique<detail::MessageChannel>(camera, events)) {}

NotificationListener::NotificationListener(NotificationListener&& other) noexcept = default;
NotificationListener& NotificationListener::operator=(NotificationListener&& other) noexcept =
    default;
NotificationListener::~NotificationListener() = default;

bool NotificationListener::wait_for(std::chrono::nanoseconds timeout, CameraNotification& next) {
  return channel_->wait_for(timeout, next);
}

std::uint64_t NotificationListener::dropped() const { return channel_->dropped(); }

}  // namespace cugrab
