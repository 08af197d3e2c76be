#pragma once

#include <atomic>
#include <csignal>
#include <thread>

#include "cugrab/internal/immovable.hpp"

namespace cugrab::app {

/// Turns the first Ctrl-C, SIGTERM or SIGHUP into a request to stop, and a further Ctrl-C or
/// SIGTERM into an exit. It also notes SIGUSR1. Create it before any other thread, since threads
/// inherit its signal mask.
class Interrupt : detail::Immovable {
 public:
  Interrupt();
  ~Interrupt();

  [[nodiscard]] bool requested() const noexcept { return requested_; }
  /// Returns whether an `Interrupt` exists and has had such a request.
  [[nodiscard]] static bool has_come() noexcept;
  /// Returns whether SIGUSR1 has come since the last call.
  [[nodiscard]] bool take_user_signal() noexcept { return user_signal_.exchange(false); }

 private:
  void watch();

  sigset_t signals_{};
  std::atomic<bool> requested_{false};
  std::atomic<bool> user_signal_{false};
  std::atomic<bool> closing_{false};
  std::thread watcher_;
};

}  // namespace cugrab::app
