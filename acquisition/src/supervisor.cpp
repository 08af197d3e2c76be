#include "supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "cugrab/internal/write_log.hpp"
#include "damage_advice.hpp"
#include "run_end.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;
using Kind = CameraEvent::Kind;

constexpr auto tick = 100ms;

Session::Rules rules_for(CameraState& camera, const PoolState& pool, const Until& until,
                         const AcquisitionOptions& options) {
  if (options.packet_socket && options.receiver == ReceiverKind::direct) {
    throw InputError("only Aravis's receiver can use a packet socket. Choose one of the two.");
  }
  const Queue queue = camera.is_live() ? options.queue : Queue::ordered;
  if (queue == Queue::latest && pool.size() < 3) {
    throw InputError(
        fmt::format("the latest queue needs 3 buffers, and the pool has {}: one to hold, one to "
                    "wait and one to "
                    "fill.",
                    pool.size()));
  }
  constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();
  const auto [ids, length] = camera.use([](const auto& source, SettingsKeeper&) {
    return std::pair(source->frame_ids(), source->length());
  });
  const bool plays_once = !until.duration && !until.frame_count;
  return {options.release,
          queue,
          until.frame_count.value_or(endless),
          plays_once ? length.value_or(endless) : endless,
          ids,
          plays_once};
}

CameraEvent starved_event(const CameraInfo& camera, std::size_t buffers) {
  return {Kind::starved,
          fmt::format("the program holds all {} buffers of camera '{}', so its frames are being "
                      "lost. Release frames sooner, or use more buffers.",
                      buffers, camera.id)};
}

CameraEvent uncounted_event(const CameraInfo& camera, const char* cause) {
  return {Kind::warning, fmt::format("frames from camera '{}' may have been lost, and went "
                                     "uncounted, because {}",
                                     camera.id, cause)};
}

const char* explanation_of(UncountedEnd cause) {
  if (cause == UncountedEnd::pool_was_full) {
    return "no buffer was free as the run ended. Release frames sooner, or lower the rate.";
  }
  if (cause == UncountedEnd::trigger_unanswered) {
    return "a software trigger had given no frame when the run ended. Trigger it more slowly, or "
           "check its cable.";
  }
  return "a frame was overdue as the run ended. Check its cable and power.";
}

}  // namespace

Supervisor::Supervisor(std::shared_ptr<CameraState> camera, const std::shared_ptr<PoolState>& pool,
                       const Until& until, AcquisitionOptions options)
    : options_(std::move(options)),
      until_(until),
      run_(std::move(camera)),
      session_(pool, rules_for(run_.camera(), *pool, until, options_)),
      starved_{starved_event(run_.camera().info(), pool->size())},
      overflow_{overflow_event(run_.camera().info())},
      unreadable_{unreadable_event(run_.camera().info(), false)},
      id_jump_{
          uncounted_event(run_.camera().info(),
                          "its frame ids have jumped or restarted. Check its power and cable.")} {
  if (options_.realtime && !make_realtime(session_.thread())) {
    warnings_.emplace_back(
        "real-time priority is not allowed, so the receiving threads run without it. Add the line "
        "'YOUR_USER - rtprio 10' to /etc/security/limits.conf, and log in again.");
  }
  if (options_.on_frame)
    frame_callback_ = std::make_unique<FrameCallback>(session_, options_.on_frame);
  run_.camera().use(
      [&](const auto& source, SettingsKeeper&) { source->limit_run(until_.frame_count); });
  open_receiver();
  take_source_warnings();
  if (!options_.start_later) start();
}

void Supervisor::start() {
  if (has_started_.exchange(true)) return;
  try {
    receiver_->start();
    silence_.restart(false);
    if (until_.duration) session_.end_at(from_now(*until_.duration));
    thread_ = std::thread([this] { run(); });
  } catch (...) {
    session_.stop();
    throw;
  }
}

Supervisor::~Supervisor() {
  session_.stop();
  if (thread_.joinable()) thread_.join();
  if (receiver_ != nullptr) receiver_->source().on_run_over(session_.counts().delivered);
}

void Supervisor::open_receiver() {
  auto receiver = std::make_unique<CheckedReceiver>(run_.camera(), session_.pool(), options_,
                                                    session_.listener());
  warnings_.insert(warnings_.end(), receiver->warnings().begin(), receiver->warnings().end());
  receiver_ = receiver.get();
  session_.attach(std::move(receiver));
  silence_.restart(false);
}

void Supervisor::close_receiver() noexcept {
  receiver_ = nullptr;
  session_.detach().reset();
}

void Supervisor::run() noexcept {
  std::exception_ptr failure;
  try {
    tell_warnings();
    for (SessionStatus before; true;) {
      const SessionStatus now = session_.status_after(tick);
      take_source_warnings();
      tell_warnings();
      if (run_.camera().is_live()) report_damage(before, now);
      if (now.id_jumps > before.id_jumps) tell(id_jump_);
      if (!now.receiving) break;
      if (now.closing) {
        account_for_end();
        before = now;
        continue;
      }
      receiver_ != nullptr ? watch(before, now) : try_reconnect();
      before = now;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  session_.finish(std::move(failure));
  if (receiver_ != nullptr) receiver_->stop();
}

/// A camera that sends frames is there. A quiet camera may be waiting for its trigger, and is
/// probed.
void Supervisor::watch(const SessionStatus& before, const SessionStatus& now) {
  CameraState& camera = run_.camera();
  Source& source = receiver_->source();
  review_receiver();
  if (source.has_ended()) return on_source_ended();
  const bool is_quiet = now.arrivals == before.arrivals;
  if (is_quiet) {
    source.throw_if_failed();
    if (before.starved && now.starved && camera.is_live()) tell(starved_);
  }
  if (is_quiet && source.probe() && now.has_room && (camera.is_live() || camera.is_fed())) {
    if (const std::optional<std::string> warning = silence_.check(camera)) {
      tell({Kind::warning, *warning + rejection_cause(session_.packet_counts())});
    }
  } else {
    silence_.restart(!is_quiet);
  }
  if (source.is_lost()) return on_lost();
  if (receiver_->unchecked().is_unreadable()) on_unreadable();
}

void Supervisor::report_damage(const SessionStatus& before, const SessionStatus& now) {
  const PacketCounts packets = session_.packet_counts();
  if (std::exchange(overflowed_, packets.overflowed) != packets.overflowed) {
    blames_overflow_until_ = from_now(1s);
  }
  if (Clock::now() < blames_overflow_until_) {
    if (now.damaged + now.lost > before.damaged + before.lost) tell(overflow_);
  } else if (now.damaged > before.damaged) {
    incomplete_.event =
        incomplete_event(run_.camera().info(), packets.missing > 0 && packets.rejected == 0);
    tell(incomplete_);
  }
}

void Supervisor::on_unreadable() {
  if (options_.receiver == ReceiverKind::direct) return tell(unreadable_);
  session_.count_uncounted_gap();
  tell(unreadable_event(run_.camera().info(), true));
  close_receiver();
  options_.receiver = ReceiverKind::aravis;
  try {
    open_receiver();
    warnings_.clear();  // The first receiver has given the same warnings.
    receiver_->start();
  } catch (const CameraError&) {
    if (!options_.reconnect) throw;
    close_receiver();
  }
}

void Supervisor::review_receiver() {
  if (!receiver_->unchecked().review()) return;
  session_.count_uncounted_gap();
  tell(id_jump_);
}

void Supervisor::account_for_end() {
  if (receiver_ != nullptr) {
    const UncountedEnd cause = await_last_frames(session_, *receiver_, run_.camera());
    review_receiver();
    if (cause != UncountedEnd::none) {
      session_.count_uncounted_gap();
      tell(uncounted_event(run_.camera().info(), explanation_of(cause)));
    }
  }
  session_.finish();
}

void Supervisor::on_source_ended() {
  receiver_->source().throw_if_failed();
  session_.finish();
  const FrameCounts counts = session_.counts();
  const std::uint64_t given = counts.delivered + counts.waiting;
  if (given >= until_.frame_count.value_or(0)) return;
  tell({Kind::warning, fmt::format("camera '{}' has ended after {} of the {} frames asked for.",
                                   run_.camera().info().id, given, *until_.frame_count)});
}

void Supervisor::on_lost() {
  session_.count_uncounted_gap();
  const std::string news = fmt::format("camera '{}' stopped answering", run_.camera().info().id);
  if (!options_.reconnect) throw CameraError(news + ". Check its cable and power.");
  close_receiver();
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
    open_receiver();
    session_.count_reconnect();
    receiver_->start();
  } catch (const CameraError&) {
    return close_receiver();  // The camera has gone again, or is not ready yet.
  } catch (const InputError&) {
    tell_warnings();  // They explain why the camera's frames no longer fit.
    throw;
  }
  tell({Kind::reconnected, fmt::format("camera '{}' is back.", id)});
  tell_warnings();
}

void Supervisor::tell(const CameraEvent& event) const {
  if (options_.on_event) return options_.on_event(event);
  write_log(event.kind == Kind::reconnected ? LogLevel::info : LogLevel::warning, event.message);
}

void Supervisor::tell(ThrottledEvent& throttled) const {
  if (Clock::now() < throttled.quiet_until) return;
  throttled.quiet_until = from_now(1min);
  tell(throttled.event);
}

void Supervisor::take_source_warnings() {
  if (receiver_ == nullptr) return;
  for (std::string& warning : receiver_->source().take_warnings()) {
    warnings_.push_back(std::move(warning));
  }
}

void Supervisor::tell_warnings() {
  for (std::string& message : std::exchange(warnings_, {})) {
    tell({Kind::warning, std::move(message)});
  }
}

}  // namespace cugrab::detail
