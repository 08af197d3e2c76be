#include "interrupt.hpp"

#include <pthread.h>

#include <chrono>
#include <cstdlib>
#include <ctime>

#include "console.hpp"

namespace cugrab::app {
namespace {

std::atomic<bool>& stop_has_come() {
  static std::atomic<bool> has_come{false};
  return has_come;
}

}  // namespace

bool Interrupt::has_come() noexcept { return stop_has_come(); }

Interrupt::Interrupt() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  sigaddset(&signals_, SIGUSR1);
  struct sigaction on_hang_up {};
  sigaction(SIGHUP, nullptr, &on_hang_up);
  if (on_hang_up.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // nohup ignores it.
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  watcher_ = std::thread([this] { watch(); });
}

Interrupt::~Interrupt() {
  closing_ = true;
  pthread_kill(watcher_.native_handle(), SIGINT);
  watcher_.join();
  stop_has_come() = false;
}

void Interrupt::watch() {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  int signal = 0;
  while (sigwait(&signals_, &signal) == 0 && signal == SIGUSR1) user_signal_ = true;
  sigdelset(&signals_, SIGUSR1);
  sigdelset(&signals_, SIGHUP);  // A terminal that closes may send it twice.
  requested_ = true;
  stop_has_come() = true;

  const Clock::time_point first = Clock::now();
  bool warned = false;
  while (!closing_) {
    constexpr timespec tick{0, 500'000'000};
    signal = sigtimedwait(&signals_, nullptr, &tick);
    // `timeout` and some shells deliver one request twice, to the process and to its group.
    if (signal > 0 && !closing_ && Clock::now() - first > 200ms) std::_Exit(128 + signal);
    if (!warned && !closing_ && Clock::now() - first > 3s) {
      complain("still waiting for a kernel, the camera or the output. Ctrl-C again exits at once.");
      warned = true;
    }
  }
}

}  // namespace cugrab::app
