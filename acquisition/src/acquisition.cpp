#include "cugrab/acquisition.hpp"

#include "supervisor.hpp"

namespace cugrab {
namespace {

detail::Session& own_session(detail::Supervisor& supervisor) {
  supervisor.mark().require_own("this acquisition");
  return supervisor.session();
}

detail::Session& session_to_take_from(detail::Supervisor& supervisor) {
  if (supervisor.frame_callback() != nullptr) {
    throw InputError("this acquisition gives its frames to on_frame. Call wait() instead.");
  }
  return own_session(supervisor);
}

}  // namespace

Acquisition::Acquisition(Camera& camera, FlowSetPool& pool, const Until& until,
                         const AcquisitionOptions& options)
    : supervisor_(
          std::make_unique<detail::Supervisor>(camera.state_, pool.state_, until, options)) {
  // The callback may use this acquisition, which must therefore be complete first.
  if (options.on_frame) supervisor_->frame_callback()->start();
}

Acquisition::Acquisition(Acquisition&& other) noexcept = default;
Acquisition& Acquisition::operator=(Acquisition&& other) noexcept = default;

Acquisition::~Acquisition() {
  if (supervisor_ && supervisor_->mark().is_inherited()) {
    [[maybe_unused]] const auto* left_to_the_parent = supervisor_.release();
  }
  // A callback that is still running may use this acquisition, so it ends before the members do.
  if (supervisor_ && supervisor_->frame_callback() != nullptr) supervisor_->frame_callback()->end();
}

void Acquisition::start() {
  supervisor_->mark().require_own("this acquisition");
  supervisor_->start();
}

Frame Acquisition::next() {
  return session_to_take_from(*supervisor_).wait_until(std::nullopt).frame;
}

WaitResult Acquisition::wait_for(std::chrono::nanoseconds timeout) {
  return session_to_take_from(*supervisor_).wait_until(detail::from_now(timeout));
}

ArrivingFrame Acquisition::next_arriving() {
  return session_to_take_from(*supervisor_).next_arriving();
}

WaitResult detail::wait_reading_bands(Acquisition& acquisition,
                                      std::optional<Clock::time_point> deadline,
                                      const BandReader& reader) {
  return session_to_take_from(Internals::state(acquisition)).wait_until(deadline, &reader);
}

void Acquisition::wait() {
  supervisor_->mark().require_own("this acquisition");
  if (supervisor_->frame_callback() == nullptr) {
    throw InputError("wait() is for an acquisition with on_frame. Take the frames with next().");
  }
  supervisor_->frame_callback()->wait();
}

void Acquisition::finish() noexcept {
  if (!supervisor_->mark().is_inherited()) supervisor_->session().close();
}

void Acquisition::stop() noexcept {
  if (!supervisor_->mark().is_inherited()) supervisor_->session().stop();
}

FrameCounts Acquisition::counts() const { return own_session(*supervisor_).counts(); }

std::uint64_t Acquisition::uncounted_gaps() const {
  return own_session(*supervisor_).uncounted_gaps();
}

std::optional<ReceiverKind> Acquisition::receiver() const {
  return own_session(*supervisor_).receiver_kind();
}

std::optional<CaptureMethod> Acquisition::capture_method() const {
  return own_session(*supervisor_).capture_method();
}

PacketCounts Acquisition::packet_counts() const {
  return own_session(*supervisor_).packet_counts();
}

}  // namespace cugrab
