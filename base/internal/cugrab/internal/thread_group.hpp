#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

/// Holds threads that are cancelled together, by their owner or by the first thread to fail.
/// Cancelling only sets a flag, which the threads must watch.
class ThreadGroup : Immovable {
 public:
  ThreadGroup() = default;
  ~ThreadGroup() { cancel_and_join(); }

  /// The group is busy until all its workers have returned.
  void add_worker(std::function<void()> work);
  /// A background thread runs until the group is cancelled, and does not keep the group busy.
  void add_background(std::function<void()> work);

  void cancel();
  /// Returns false, without waiting any longer, once the group is cancelled.
  [[nodiscard]] bool sleep_until(Clock::time_point time);
  [[nodiscard]] bool is_cancelled() { return !sleep_until({}); }
  /// Waits up to `time` for the workers, and returns whether any is still running.
  [[nodiscard]] bool is_busy_after(Clock::duration time);

  /// Waits for the workers, cancels the background threads, and throws the first failure.
  void join();

 private:
  void add(std::function<void()> work, bool is_worker);
  void cancel_and_join() noexcept;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t workers_ = 0;
  bool is_cancelled_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;
};

}  // namespace cugrab::detail
