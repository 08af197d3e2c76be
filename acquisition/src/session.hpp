#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "camera_state.hpp"
#include "cugrab/acquisition.hpp"
#include "frame_ledger.hpp"
#include "pool_state.hpp"
#include "transport.hpp"

namespace cugrab::detail {

/// An `Acquisition`'s workings. It moves each flow set round the cycle
///
///     queued -> ready -> leased -> in flight -> queued
///
/// and is the only thing that ever queues one. The pool's lock and Aravis's are taken before this
/// class's, and nothing waits for a GPU or a camera while holding it.
class Session final : PoolUser {
 public:
  using Clock = std::chrono::steady_clock;

  Session(std::shared_ptr<CameraState> camera, std::shared_ptr<PoolState> pool, const Until& until,
          const AcquisitionOptions& options);
  ~Session() override;

  /// Without a timeout, waits for as long as it takes.
  [[nodiscard]] WaitResult wait(std::optional<std::chrono::nanoseconds> timeout);
  void stop() noexcept;
  [[nodiscard]] Statistics statistics();

 private:
  struct ReadyFrame {
    Layout layout;
    FrameInfo info;
  };

  void on_free(std::size_t index) noexcept override;
  void on_in_flight(std::size_t index) noexcept override;
  void on_release_failed(std::exception_ptr error) noexcept override;
  void on_arrival() noexcept;
  void on_camera_lost();
  void drain();
  void disconnect() noexcept;

  // On the session's thread.
  void run() noexcept;
  void receive_until_end();
  bool receive_one();
  void requeue_finished();

  // With the lock held.
  void accept(const Arrival& arrival, Clock::time_point time);
  ReadyFrame take_oldest();
  void end(std::exception_ptr error = nullptr) noexcept;

  std::shared_ptr<CameraState> camera_;
  std::shared_ptr<PoolState> pool_;
  AcquisitionOptions options_;
  std::uint64_t frame_limit_;
  std::optional<Clock::time_point> deadline_;

  std::mutex mutex_;
  std::condition_variable consumer_wake_;
  std::condition_variable thread_wake_;
  bool has_work_ = true;
  bool receiving_;
  std::exception_ptr error_;

  std::vector<ReadyFrame> ready_;  ///< A ring with a place for every flow set.
  std::size_t oldest_ready_ = 0;
  std::size_t ready_count_ = 0;
  std::vector<std::size_t> released_;   ///< In flight, and not yet seen by the thread.
  std::vector<std::size_t> in_flight_;  ///< The thread's own, while it runs.

  FrameLedger ledger_;
  std::uint64_t delivered_ = 0;
  std::uint64_t skipped_ = 0;

  std::optional<Transport> transport_;
  std::thread thread_;
};

}  // namespace cugrab::detail
