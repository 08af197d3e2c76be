#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "camera_state.hpp"
#include "session.hpp"

namespace cugrab::detail {

/// An `Acquisition`'s workings: a session, and a thread that does for it whatever may have to wait
/// for the camera. It notices a loss, finds the camera again, tells the program, and stops the
/// camera at the end.
class Supervisor : Immovable {
 public:
  Supervisor(std::shared_ptr<CameraState> camera, const std::shared_ptr<PoolState>& pool,
             const Until& until, AcquisitionOptions options);
  ~Supervisor();

  [[nodiscard]] Session& session() noexcept { return session_; }

 private:
  /// An event that would otherwise repeat for as long as its cause lasts.
  struct Nag {
    CameraEvent event;
    Clock::time_point quiet_until{};
  };

  void open_transport();
  void close_transport() noexcept;

  void run() noexcept;
  void watch(const Session::Pulse& before, const Session::Pulse& now);
  void on_lost();
  void try_reconnect();

  void tell(const CameraEvent& event) const;
  void tell(Nag& nag) const;
  void tell_warnings();

  AcquisitionOptions options_;
  CameraState::Run run_;
  Session session_;
  Transport* transport_ = nullptr;  ///< The session's; null while the camera is away.

  std::vector<std::string> warnings_;
  Nag starved_;
  Nag incomplete_;
  std::thread thread_;
};

}  // namespace cugrab::detail
