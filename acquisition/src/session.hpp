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

#include "checked_receiver.hpp"
#include "cugrab/acquisition.hpp"
#include "cugrab/internal/band_reader.hpp"
#include "cugrab/internal/clock.hpp"
#include "early_reads.hpp"
#include "frame_ledger.hpp"
#include "pool_state.hpp"

namespace cugrab::detail {

/// The state of a session, as its supervisor watches it.
struct SessionStatus {
  bool receiving = false;
  bool closing = false;   ///< The run is over, but its last frames are not yet accounted for.
  bool starved = false;   ///< The consumer has every flow set.
  bool has_room = false;  ///< A flow set is queued for the camera.
  std::uint64_t arrivals = 0;
  std::uint64_t damaged = 0;
  std::uint64_t lost = 0;
  std::uint64_t id_jumps = 0;
};

/// Moves each flow set round the cycle
///
///     queued -> ready -> leased -> in flight -> queued
///
/// and is the only thing that ever queues one. Receivers come and go beneath it. The pool's lock
/// and Aravis's are taken before this class's, and nothing waits for a GPU or a camera under it.
class Session final : PoolUser, ArrivalListener {
 public:
  struct Rules {
    Release release;
    Queue queue;
    std::uint64_t frame_limit;
    std::uint64_t arrival_limit;  ///< Damaged frames count towards this limit too.
    FrameIds ids;
    bool plays_once;  ///< The run ends with the frame that ends a pass over a file.
  };

  /// Describes the last moments of a session that is closing.
  struct ClosingStatus {
    Clock::time_point end;
    Clock::time_point last_frame;
    std::optional<Clock::duration> period;
    std::uint64_t sent = 0;
    bool has_room = false;
    bool was_full = false;  ///< The last frame took the last flow set.
  };

  /// Throws `InputError` if the pool is in use.
  Session(std::shared_ptr<PoolState> pool, const Rules& rules);
  /// Waits for deferred releases, and only then closes the receiver.
  ~Session() override;

  // Consumers call these.
  /// Without a `reader`, it uploads the bands of a staged buffer whose last frame was uploaded.
  [[nodiscard]] WaitResult wait_until(std::optional<Clock::time_point> deadline,
                                      const BandReader* reader = nullptr);
  [[nodiscard]] ArrivingFrame next_arriving();
  /// Ends the run now. The frames that the camera sent before are still delivered.
  void close() noexcept;
  void stop() noexcept;
  [[nodiscard]] FrameCounts counts();
  [[nodiscard]] std::uint64_t uncounted_gaps();
  [[nodiscard]] std::optional<ReceiverKind> receiver_kind();
  [[nodiscard]] std::optional<CaptureMethod> capture_method();
  [[nodiscard]] PacketCounts packet_counts();

  // The supervisor calls these.
  [[nodiscard]] ArrivalListener& listener() noexcept { return *this; }
  [[nodiscard]] PoolState& pool() const noexcept { return *pool_; }
  [[nodiscard]] std::thread::native_handle_type thread() { return thread_.native_handle(); }
  /// Gives `receiver` the free flow sets. The previous receiver must have been destroyed.
  void attach(std::unique_ptr<CheckedReceiver> receiver) noexcept;
  [[nodiscard]] std::unique_ptr<CheckedReceiver> detach() noexcept;
  /// Lets the frames that have arrived be taken, and then throws `error` if there is one.
  void finish(std::exception_ptr error = nullptr) noexcept;
  void count_reconnect() noexcept;
  void count_uncounted_gap() noexcept;
  void end_at(Clock::time_point deadline) noexcept;
  /// Returns after `time`, or sooner once the session is closing or has ended.
  [[nodiscard]] SessionStatus status_after(Clock::duration time);
  [[nodiscard]] bool has_ended_after(Clock::duration time);
  [[nodiscard]] ClosingStatus tail();

 private:
  void on_free(std::size_t index) noexcept override;
  void on_in_flight(std::size_t index) noexcept override;
  void on_release_failed(std::exception_ptr error) noexcept override;
  void on_arrival() noexcept override;
  void on_started(std::size_t index, const Layout& image) noexcept override;
  void on_bytes(std::uint64_t bytes) noexcept override;
  void on_nearly_complete(Clock::time_point latest) noexcept override;
  void on_finished() noexcept override;
  void drain();

  // These run on the session's thread.
  void run() noexcept;
  void requeue_finished();

  // These are called with the lock held.
  bool receive_one() noexcept;
  void receive_waiting() noexcept;
  [[nodiscard]] FrameInfo count_complete(const Arrival& arrival,
                                         const FrameLedger::FrameStamp& frame) noexcept;
  void pass_on(const Arrival& arrival, const std::optional<FrameInfo>& info) noexcept;
  void make_ready(const FrameInfo& frame) noexcept;
  void give_back(std::size_t index) noexcept;
  [[nodiscard]] PacketCounts packets_so_far() const noexcept;
  [[nodiscard]] bool try_begin_wait(std::optional<Clock::time_point> deadline) noexcept;
  void wait_in_receiver(std::unique_lock<std::mutex>& lock,
                        std::optional<Clock::time_point> deadline) noexcept;
  [[nodiscard]] bool uploads_early() const;
  void read_band(std::unique_lock<std::mutex>& lock, const BandReader* reader);
  [[nodiscard]] WaitResult take_frame();
  void begin_closing(Clock::time_point time) noexcept;
  void queue(std::size_t index) noexcept;
  FrameInfo take_oldest() noexcept;
  void wake_thread() noexcept;
  void end_after_last_frame(std::exception_ptr error = nullptr) noexcept;
  void end(std::exception_ptr error = nullptr) noexcept;

  std::shared_ptr<PoolState> pool_;
  Rules rules_;

  std::mutex mutex_;
  SpinningCondition consumer_wake_;
  std::condition_variable thread_wake_;
  std::condition_variable ended_;
  bool has_work_ = true;
  bool receiving_;
  std::optional<Clock::time_point> deadline_;
  std::optional<Clock::time_point> closed_at_;
  std::exception_ptr error_;
  bool is_release_error_ = false;

  /// A queued flow set is with the receiver, or is waiting for a receiver to be attached.
  std::vector<bool> queued_;
  std::size_t queued_count_ = 0;
  bool was_full_ = false;
  std::vector<FrameInfo> ready_;  ///< It is a ring with a place for every flow set.
  std::size_t oldest_ready_ = 0;
  std::size_t ready_count_ = 0;
  /// These flow sets are in flight, and the session's thread has not seen them yet.
  std::vector<std::size_t> released_;
  std::vector<std::size_t> in_flight_;  ///< Only the session's thread uses this while it runs.

  EarlyReads early_;
  std::vector<std::size_t> last_holds_;  ///< Only the session's thread uses this while it runs.
  std::optional<Stream> upload_stream_;  ///< It exists if frames may be uploaded early.
  /// These count the waiting consumers that have a reader, and those in `next_arriving`.
  int band_waiters_ = 0;
  int row_waiters_ = 0;
  /// While a consumer reads a band, no other consumer gets a frame.
  bool is_reading_band_ = false;

  FrameLedger ledger_;
  std::uint64_t delivered_ = 0;
  std::uint64_t skipped_ = 0;
  std::uint64_t reconnects_ = 0;
  std::uint64_t uncounted_gaps_ = 0;
  std::uint64_t arrivals_ = 0;
  std::uint64_t damaged_ = 0;
  std::optional<ReceiverKind> receiver_kind_;
  std::optional<CaptureMethod> capture_method_;
  PacketCounts earlier_packets_;  ///< These are the counts of the receivers that have ended.

  std::unique_ptr<CheckedReceiver> receiver_;
  std::thread thread_;
};

}  // namespace cugrab::detail
