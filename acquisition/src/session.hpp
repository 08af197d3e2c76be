#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "clock.hpp"
#include "cugrab/acquisition.hpp"
#include "frame_ledger.hpp"
#include "pool_state.hpp"
#include "transport.hpp"

namespace cugrab::detail {

/// Moves each flow set round the cycle
///
///     queued -> ready -> leased -> in flight -> queued
///
/// and is the only thing that ever queues one. Transports come and go beneath it. The pool's lock
/// and Aravis's are taken before this class's, and nothing waits for a GPU or a camera under it.
class Session final : PoolUser {
 public:
  struct Rules {
    Release release;
    Queue queue;
    std::uint64_t frame_limit;
    std::uint64_t arrival_limit;  ///< Counts damaged frames too.
    bool ids_may_wrap;
  };

  /// What a supervisor watches.
  struct Pulse {
    bool receiving = false;
    bool starved = false;  ///< The consumer has every flow set.
    std::uint64_t arrivals = 0;
    std::uint64_t damaged = 0;
  };

  /// Throws `InputError` if the pool is in use.
  Session(std::shared_ptr<PoolState> pool, const Rules& rules);
  /// Waits for deferred releases, and only then closes the transport.
  ~Session() override;

  // For consumers.
  [[nodiscard]] WaitResult wait_until(std::optional<Clock::time_point> deadline);
  /// Lets the frames that have arrived be taken, and then throws `error` if there is one.
  void finish(std::exception_ptr error = nullptr) noexcept;
  void stop() noexcept;
  [[nodiscard]] FrameCounts counts();

  // For the supervisor.
  [[nodiscard]] PoolState& pool() const noexcept { return *pool_; }
  [[nodiscard]] std::thread::native_handle_type thread() { return thread_.native_handle(); }
  void on_arrival() noexcept;
  /// Gives `transport` the free flow sets. The one before it must have been destroyed.
  void attach(std::unique_ptr<Transport> transport) noexcept;
  [[nodiscard]] std::unique_ptr<Transport> detach() noexcept;
  void count_reconnect() noexcept;
  void end_at(Clock::time_point deadline) noexcept;
  /// Returns after `time`, or sooner at the end.
  [[nodiscard]] Pulse pulse_after(Clock::duration time);

 private:
  void on_free(std::size_t index) noexcept override;
  void on_in_flight(std::size_t index) noexcept override;
  void on_release_failed(std::exception_ptr error) noexcept override;
  void drain();

  // On the session's thread.
  void run() noexcept;
  void requeue_finished();

  // With the lock held.
  bool receive_one() noexcept;
  void queue(std::size_t index) noexcept;
  FrameInfo take_oldest() noexcept;
  void wake_thread() noexcept;
  void end(std::exception_ptr error = nullptr) noexcept;

  std::shared_ptr<PoolState> pool_;
  Rules rules_;

  std::mutex mutex_;
  std::condition_variable consumer_wake_;
  std::condition_variable thread_wake_;
  std::condition_variable ended_;
  bool has_work_ = true;
  bool receiving_;
  std::optional<Clock::time_point> deadline_;
  std::exception_ptr error_;

  std::vector<bool> queued_;      ///< With the transport, or waiting for there to be one.
  std::vector<FrameInfo> ready_;  ///< A ring with a place for every flow set.
  std::size_t oldest_ready_ = 0;
  std::size_t ready_count_ = 0;
  std::vector<std::size_t> released_;   ///< In flight, and not yet seen by the thread.
  std::vector<std::size_t> in_flight_;  ///< The thread's own, while it runs.

  FrameLedger ledger_;
  std::uint64_t delivered_ = 0;
  std::uint64_t skipped_ = 0;
  std::uint64_t reconnects_ = 0;
  std::uint64_t arrivals_ = 0;
  std::uint64_t damaged_ = 0;

  std::unique_ptr<Transport> transport_;
  std::thread thread_;
};

}  // namespace cugrab::detail
