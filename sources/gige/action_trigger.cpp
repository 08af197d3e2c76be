#include "cugrab/action_trigger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <random>

#include "camera_clock.hpp"
#include "cugrab/internal/kept_setup.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/wire.hpp"
#include "gige_control.hpp"
#include "gvcp_messages.hpp"

namespace cugrab {
namespace detail {
namespace {

ActionStatus action_status(std::uint16_t code) {
  switch (code) {
    case gvcp::success: return ActionStatus::accepted;
    case gvcp::action_late: return ActionStatus::late;
    case gvcp::no_reference_time: return ActionStatus::no_clock;
    case gvcp::action_overflow: return ActionStatus::queue_full;
    default: return ActionStatus::failed;
  }
}

/// Returns the broadcast address of the camera's subnet. A camera behind a router or on loopback,
/// which no broadcast reaches, gets a command of its own.
Address action_destination(const GigeControl& camera) {
  constexpr Address loopback_net = 127;
  for (const NetworkInterface& network : network_interfaces()) {
    const bool is_neighbour = network.address == camera.host_address() &&
                              ((network.address ^ camera.address()) & network.netmask) == 0;
    if (is_neighbour && network.address >> 24U != loopback_net && ~network.netmask > 1) {
      return network.address | ~network.netmask;
    }
  }
  return camera.address();
}

/// Makers count their actions from 0 or from 1, and select them by number or by name.
void write_action_keys(const FeatureMap& features, const ActionKeys& keys) {
  if (const Feature* selector = features.find("ActionSelector")) {
    const std::string source = features.text_of("TriggerSource");
    const std::string number = source.substr(source.find_last_not_of("0123456789") + 1);
    const std::string& choice = selector->type() == FeatureType::choice ? source : number;
    if (starts_with(source, "Action")) unless_refused([&] { selector->set(choice); });
  }
  features.at("ActionDeviceKey").set_number(keys.device_key);
  features.at("ActionGroupKey").set_number(keys.group_key);
  features.at("ActionGroupMask").set_number(keys.group_mask);
}

void require_usable_action(const ActionKeys& keys, std::chrono::nanoseconds timeout) {
  if (keys.group_mask == 0) throw InputError("no camera obeys an action whose group mask is 0.");
  if (timeout.count() < 0) throw InputError("the timeout of an action cannot be negative.");
}

/// Sends action commands, and tells their answers from those to earlier commands. A command is
/// never repeated, since a camera whose answer was lost would fire twice.
class ActionSocket {
 public:
  void compose(const ActionKeys& keys, std::optional<std::uint64_t> ticks) {
    id_ = id_ % UINT16_MAX + 1;
    Writer message(bytes_.data());
    message.put(gvcp::key, 1).put(gvcp::wants_answer | (ticks ? gvcp::is_scheduled : 0), 1);
    message.put(gvcp::action, 2).put(ticks ? gvcp::scheduled_action_bytes : gvcp::action_bytes, 2);
    message.put(id_, 2).put(keys.device_key, 4).put(keys.group_key, 4).put(keys.group_mask, 4);
    if (ticks) message.put(*ticks, 8);
    size_ = message.size();
  }

  void send(Address to) const { socket_.send({to, gvcp::port}, {bytes_.data(), size_}); }

  [[nodiscard]] std::optional<std::pair<Address, ActionStatus>> answer(
      Clock::time_point deadline) const {
    while (const std::optional<Datagram> reply = socket_.receive_until(deadline)) {
      if (reply->size >= gvcp::header_bytes &&
          load<std::uint16_t>(&reply->bytes[2]) == gvcp::action + 1 &&
          load<std::uint16_t>(&reply->bytes[6]) == id_) {
        return {{reply->sender.address, action_status(load<std::uint16_t>(reply->bytes.data()))}};
      }
    }
    return std::nullopt;
  }

 private:
  UdpSocket socket_;
  std::uint16_t id_ = 0;
  std::array<std::uint8_t, gvcp::header_bytes + gvcp::scheduled_action_bytes> bytes_{};
  std::size_t size_ = 0;
};

}  // namespace

class ActionGroup : Immovable {
 public:
  ActionGroup(const std::vector<Camera*>& cameras, const ActionOptions& options)
      : keys_(options.keys.value_or(ActionKeys{std::random_device()() % INT32_MAX + 1})),
        timeout_(options.timeout),
        routes_(cameras.size()),
        statuses_(cameras.size()) {
    require_distinct_cameras(cameras, "an ActionTrigger");
    require_usable_action(keys_, timeout_);
    for (const Camera* camera : cameras) {
      require_gige(*camera, "action commands");
      if (!camera->has_feature("ActionDeviceKey")) {
        throw InputError(fmt::format(
            "camera '{}' takes no action commands: it lacks the feature ActionDeviceKey. Trigger "
            "it by software or through an input line.",
            camera->info().id));
      }
      cameras_.push_back(share_camera(*camera));
    }
    for (std::size_t i = 0; i < cameras_.size(); ++i) {
      cameras_[i].set_trigger("Action");
      setups_.emplace_back(cameras_[i], "an ActionTrigger",
                           [this, i](Source& source) { set_up(i, source); });
    }
  }

  const std::vector<ActionStatus>& fire(std::optional<std::uint64_t> ticks) {
    socket_.compose(keys_, ticks);
    {
      const std::lock_guard lock(mutex_);
      used_routes_ = routes_;
    }
    for (auto route = used_routes_.begin(); route != used_routes_.end(); ++route) {
      const auto is_same = [&](const Route& other) { return other.to == route->to; };
      if (std::none_of(used_routes_.begin(), route, is_same)) socket_.send(route->to);
    }
    std::fill(statuses_.begin(), statuses_.end(), ActionStatus::no_answer);
    const Clock::time_point deadline = from_now(timeout_);
    while (std::count(statuses_.begin(), statuses_.end(), ActionStatus::no_answer) > 0) {
      const auto answer = socket_.answer(deadline);
      if (!answer) break;
      for (std::size_t i = 0; i < statuses_.size(); ++i) {
        if (used_routes_[i].camera == answer->first) statuses_[i] = answer->second;
      }
    }
    return statuses_;
  }

  [[nodiscard]] const CommonClock& clock() { return clock_ ? *clock_ : clock_.emplace(cameras_); }
  [[nodiscard]] ActionKeys keys() const noexcept { return keys_; }

 private:
  struct Route {
    Address camera = 0;
    Address to = 0;
  };

  void set_up(std::size_t index, Source& source) {
    auto& camera = dynamic_cast<GigeControl&>(source);
    write_action_keys(source.features(), keys_);
    // Without this flag, a camera has only one status for every way in which an action can fail.
    if (const std::optional<std::uint32_t> flags = camera.registers().read(gvcp::configuration)) {
      camera.registers().write(gvcp::configuration, *flags | gvcp::sends_extended_statuses);
    }
    const Route route{camera.address(), action_destination(camera)};
    const std::lock_guard lock(mutex_);
    routes_[index] = route;
  }

  ActionKeys keys_;
  std::chrono::nanoseconds timeout_;
  std::mutex mutex_;
  std::vector<Route> routes_;  ///< A reconnection changes them from another thread.
  std::vector<Route> used_routes_;
  std::vector<ActionStatus> statuses_;
  ActionSocket socket_;
  std::vector<Camera> cameras_;
  std::deque<KeptSetup> setups_;
  std::optional<CommonClock> clock_;
};

}  // namespace detail

std::string_view to_string(ActionStatus status) {
  constexpr std::array<std::string_view, 6> names{"accepted",   "late",   "no_clock",
                                                  "queue_full", "failed", "no_answer"};
  return names.at(static_cast<std::size_t>(status));
}

ActionTrigger::ActionTrigger(const std::vector<Camera*>& cameras, const ActionOptions& options)
    : group_(std::make_unique<detail::ActionGroup>(cameras, options)) {}

ActionTrigger::ActionTrigger(ActionTrigger&& other) noexcept = default;
ActionTrigger& ActionTrigger::operator=(ActionTrigger&& other) noexcept = default;
ActionTrigger::~ActionTrigger() = default;

const std::vector<ActionStatus>& ActionTrigger::fire() { return group_->fire(std::nullopt); }

const std::vector<ActionStatus>& ActionTrigger::fire_at(std::chrono::nanoseconds camera_time) {
  if (camera_time.count() < 0) throw InputError("the time of an action cannot be negative.");
  return group_->fire(detail::rescale_ticks(static_cast<std::uint64_t>(camera_time.count()),
                                            std::nano::den, group_->clock().ticks_a_second()));
}

std::chrono::nanoseconds ActionTrigger::camera_time() { return group_->clock().now(); }

ActionKeys ActionTrigger::keys() const noexcept { return group_->keys(); }

std::vector<ActionAnswer> send_action(const std::string& address, const ActionKeys& keys,
                                      std::optional<std::uint64_t> ticks,
                                      std::chrono::nanoseconds timeout) {
  detail::require_usable_action(keys, timeout);
  const std::optional<detail::Address> to = detail::parse_address(address);
  if (!to) throw InputError(fmt::format("'{}' is no IPv4 address.", detail::abridged(address)));
  if (!detail::UdpSocket::address_towards({*to, detail::gvcp::port})) {
    throw InputError(fmt::format(
        "there is no route to {}. Give a network interface an address in its subnet.", address));
  }
  detail::ActionSocket socket;
  socket.compose(keys, ticks);
  socket.send(*to);
  std::vector<ActionAnswer> answers;
  const detail::Clock::time_point deadline = detail::from_now(timeout);
  while (const auto answer = socket.answer(deadline)) {
    answers.push_back({detail::address_text(answer->first), answer->second});
    if (answer->first == *to) break;  // It was no broadcast, so no other answer can come.
  }
  return answers;
}

}  // namespace cugrab
