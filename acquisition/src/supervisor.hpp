#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "camera_state.hpp"
#include "cugrab/internal/process_mark.hpp"
#include "frame_callback.hpp"
#include "session.hpp"
#include "silence.hpp"

namespace cugrab::detail {

/// Implements an `Acquisition`. It has a session, and a thread for all that may have to wait for
/// the camera. That thread notices a loss, finds the camera again, reports events, and stops the
/// camera at the end.
class Supervisor : Immovable {
 public:
  Supervisor(std::shared_ptr<CameraState> camera, const std::shared_ptr<PoolState>& pool,
             const Until& until, AcquisitionOptions options);
  ~Supervisor();

  /// Starts the camera and the thread. Only the first call does anything.
  void start();
  [[nodiscard]] bool has_started() const noexcept { return has_started_; }
  [[nodiscard]] const Until& until() const noexcept { return until_; }

  [[nodiscard]] Session& session() noexcept { return session_; }
  [[nodiscard]] const ProcessMark& mark() const noexcept { return mark_; }
  [[nodiscard]] CameraState& camera() const noexcept { return run_.camera(); }
  /// The result is null unless the options have `on_frame`.
  [[nodiscard]] FrameCallback* frame_callback() const noexcept { return frame_callback_.get(); }

 private:
  /// An event that would otherwise repeat for as long as its cause lasts.
  struct ThrottledEvent {
    CameraEvent event;
    Clock::time_point quiet_until{};
  };

  void open_receiver();
  void close_receiver() noexcept;

  void run() noexcept;
  void watch(const SessionStatus& before, const SessionStatus& now);
  void on_lost();
  void on_source_ended();
  void account_for_end();
  void review_receiver();
  void report_damage(const SessionStatus& before, const SessionStatus& now);
  void on_unreadable();
  void try_reconnect();

  void tell(const CameraEvent& event) const;
  void tell(ThrottledEvent& throttled) const;
  void take_source_warnings();
  void tell_warnings();

  ProcessMark mark_;
  AcquisitionOptions options_;
  Until until_;
  std::atomic<bool> has_started_{false};
  CameraState::Run run_;
  Session session_;
  /// The session owns it. It is null while the camera is away.
  CheckedReceiver* receiver_ = nullptr;

  std::vector<std::string> warnings_;
  ThrottledEvent starved_;
  ThrottledEvent incomplete_;
  ThrottledEvent overflow_;
  ThrottledEvent unreadable_;
  ThrottledEvent id_jump_;
  /// A damaged frame is closed some time after its packets were dropped.
  Clock::time_point blames_overflow_until_;
  std::uint64_t overflowed_ = 0;
  SilenceWatch silence_;
  std::unique_ptr<FrameCallback> frame_callback_;
  std::thread thread_;
};

}  // namespace cugrab::detail
