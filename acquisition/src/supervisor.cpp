#include "supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <utility>

#include "emulation/virtual_camera.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;
using Kind = CameraEvent::Kind;

constexpr auto tick = 100ms;

Session::Rules rules_for(const CameraState& camera, const PoolState& pool, const Until& until,
                         const AcquisitionOptions& options) {
  const Queue queue = camera.length() ? Queue::ordered : options.queue;
  if (queue == Queue::latest && pool.size() < 3) {
    throw InputError(
        fmt::format("the latest queue needs 3 buffers, and the pool has {}: one to hold, one to "
                    "wait and one to "
                    "fill.",
                    pool.size()));
  }
  constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();
  const bool plays_once = !until.duration && !until.frame_count;
  return {options.release, queue, until.frame_count.value_or(endless),
          plays_once ? camera.length().value_or(endless) : endless,
          camera.info().transport == "gige"};
}

CameraEvent starved_event(const CameraInfo& camera, std::size_t buffers) {
  return {Kind::starved,
          fmt::format("the program holds all {} buffers of camera '{}', so its frames are being "
                      "lost. Release frames sooner, or use more buffers.",
                      buffers, camera.id)};
}

CameraEvent incomplete_event(const CameraInfo& camera) {
  return {Kind::incomplete,
          fmt::format("frames from camera '{}' are arriving incomplete. Check its cable, run "
                      "'cugrab doctor', or lower the rate.",
                      camera.id)};
}

}  // namespace

Supervisor::Supervisor(std::shared_ptr<CameraState> camera, const std::shared_ptr<PoolState>& pool,
                       const Until& until, AcquisitionOptions options)
    : options_(std::move(options)),
      run_(std::move(camera)),
      session_(pool, rules_for(run_.camera(), *pool, until, options_)),
      starved_{starved_event(run_.camera().info(), pool->size())},
      incomplete_{incomplete_event(run_.camera().info())} {
  if (options_.realtime && !make_realtime(session_.thread())) {
    warnings_.emplace_back(
        "real-time priority is not allowed, so the receiving threads run without it. Add the line "
        "'YOUR_USER - rtprio 10' to /etc/security/limits.conf, and log in again.");
  }
  open_transport();
  transport_->start();
  if (until.duration) session_.end_at(from_now(*until.duration));
  thread_ = std::thread([this] { run(); });
}

Supervisor::~Supervisor() {
  session_.stop();
  thread_.join();
}

void Supervisor::open_transport() {
  auto transport = std::make_unique<Transport>(run_.camera(), session_.pool(), options_,
                                               [this] { session_.on_arrival(); });
  warnings_.insert(warnings_.end(), transport->warnings().begin(), transport->warnings().end());
  transport_ = transport.get();
  session_.attach(std::move(transport));
}

void Supervisor::close_transport() noexcept {
  transport_ = nullptr;
  session_.detach().reset();
}

void Supervisor::run() noexcept {
  std::exception_ptr failure;
  try {
    tell_warnings();
    for (Session::Pulse before; true;) {
      const Session::Pulse now = session_.pulse_after(tick);
      if (VirtualCamera* emulator = run_.camera().emulator()) warnings_ = emulator->take_warnings();
      tell_warnings();
      if (now.damaged > before.damaged && !run_.camera().length()) tell(incomplete_);
      if (!now.receiving) break;
      transport_ != nullptr ? watch(before, now) : try_reconnect();
      before = now;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  session_.finish(std::move(failure));
  if (transport_ != nullptr) transport_->stop();
}

/// A camera that sends frames is there. A quiet one may be waiting for its trigger, and is asked.
void Supervisor::watch(const Session::Pulse& before, const Session::Pulse& now) {
  const CameraState& camera = run_.camera();
  Connection& connection = transport_->connection();
  if (now.arrivals == before.arrivals) {
    if (const VirtualCamera* emulator = camera.emulator()) emulator->throw_if_failed();
    if (before.starved && now.starved && !camera.length()) tell(starved_);
    connection.probe();
  }
  if (connection.is_lost()) on_lost();
}

void Supervisor::on_lost() {
  const std::string news = fmt::format("camera '{}' stopped answering", run_.camera().info().id);
  if (!options_.reconnect) throw CameraError(news + ". Check its cable and power.");
  close_transport();
  tell({Kind::disconnected, news + ". Waiting for it to return; check its cable and power."});
}

void Supervisor::try_reconnect() {
  const std::string& id = run_.camera().info().id;
  warnings_.clear();
  try {
    const std::optional<std::vector<SettingProblem>> problems = run_.reconnect();
    if (!problems) return;
    for (const SettingProblem& problem : *problems) {
      warnings_.push_back(
          fmt::format("camera '{}' has not taken a setting back: {}", id, problem.reason));
    }
    open_transport();
    session_.count_reconnect();
    transport_->start();
  } catch (const CameraError&) {
    return close_transport();  // It has gone again, or is not ready yet.
  } catch (const InputError&) {
    tell_warnings();  // They explain why its frames no longer fit.
    throw;
  }
  tell({Kind::reconnected, fmt::format("camera '{}' is back.", id)});
  tell_warnings();
}

void Supervisor::tell(const CameraEvent& event) const {
  if (options_.on_event) return options_.on_event(event);
  static_cast<void>(std::fprintf(stderr, "cugrab: %s\n", event.message.c_str()));
}

void Supervisor::tell(Nag& nag) const {
  if (Clock::now() < nag.quiet_until) return;
  nag.quiet_until = from_now(1min);
  tell(nag.event);
}

void Supervisor::tell_warnings() {
  for (std::string& message : std::exchange(warnings_, {})) {
    tell({Kind::warning, std::move(message)});
  }
}

}  // namespace cugrab::detail
