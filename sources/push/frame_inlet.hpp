#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cugrab/internal/receiver.hpp"
#include "frame_numbering.hpp"

namespace cugrab::detail {

/// Lets a supplier write frames that cannot be had twice, such as a pipe's, straight into the pool
/// of whichever acquisition is running. It is safe from any thread.
///
/// Unless it is live, it holds the supplier up while no buffer is free, and it keeps the frames
/// that one acquisition has not delivered for the next.
class FrameInlet : Immovable {
 public:
  enum class Room {
    free,
    busy,  ///< Another frame goes first, or this frame is not due yet.
    full,  ///< No buffer is free.
    idle,  ///< No acquisition wants a frame.
    ended,
  };

  /// What the supplier knows of a frame. The inlet fills in what is missing.
  struct Stamp {
    std::optional<std::uint64_t> id{};
    std::optional<std::chrono::nanoseconds> time{};
    bool follows_gap = false;  ///< Frames before it may be missing, whatever the ids say.
  };

  /// A thread of the receiver's waits for no longer than this before it looks whether to stop.
  static constexpr std::chrono::milliseconds longest_wait{20};

  explicit FrameInlet(bool is_live) : is_live_(is_live) {}

  // The supplier calls these.

  /// Waits until `deadline` for a buffer, and passes its address to `write`, which returns whether
  /// it has written a whole frame without padding. Returns `free` if `write` was called.
  template <class Write>
  Room put(const Stamp& stamp, Clock::time_point deadline, const Write& write) {
    static_assert(noexcept(write(nullptr)));
    const auto [room, buffer] = claim(stamp, deadline);
    if (room == Room::free) commit(write(buffer) ? &stamp : nullptr);
    return room;
  }
  /// Returns what `put` would find.
  [[nodiscard]] Room wait_for_room(Clock::time_point deadline);
  /// Says that no further frame will come, and why if that is a fault.
  void end(std::exception_ptr failure = nullptr) noexcept;
  [[nodiscard]] bool is_ending() const noexcept;
  [[nodiscard]] bool is_running() const noexcept;

  // The source calls the rest. Most do what the functions of `Source` with the same names do.

  /// The receiver's thread calls `supply`, if there is one, again and again until the inlet ends.
  /// The inlet must outlive the receiver.
  [[nodiscard]] std::unique_ptr<Receiver> open_receiver(const ReceiverRequest& request,
                                                        const ImageSpec& spec,
                                                        std::function<void()> supply);
  void set_running(bool is_running) noexcept;
  /// Frames then go in no faster than this. A rate of 0 sets no limit.
  void set_rate(double rate_hz) noexcept;
  void limit_run(std::optional<std::uint64_t> frames) noexcept;
  void on_run_over(std::uint64_t delivered) noexcept;

  [[nodiscard]] bool is_live() const noexcept { return is_live_; }
  [[nodiscard]] bool has_saved_frames() const noexcept;
  [[nodiscard]] bool has_ended() const noexcept;
  [[nodiscard]] std::uint64_t lost_since_last_frame() const noexcept;
  void throw_if_failed() const;
  /// Tells whether a frame has followed a gap of unknown length, since the last call.
  [[nodiscard]] bool take_restart() noexcept;

 private:
  class InletReceiver;

  struct Label {
    InletNumber number;
    std::chrono::nanoseconds time{0};
  };
  struct Slot {
    std::size_t flow_set = 0;
    Label label;
    Clock::time_point arrival;
  };
  struct SavedFrame {
    Label label;
    std::vector<std::uint8_t> pixels;
  };
  struct Run {
    ImageSpec spec;
    std::vector<FlowAddresses> flow_sets;
    ProgressListener* listener = nullptr;
    /// Flow sets pass through it in order: they are queued, filled, taken and delivered.
    std::vector<Slot> ring;
    std::uint64_t queued = 0;
    std::uint64_t filled = 0;
    std::uint64_t taken = 0;
    std::uint64_t delivered = 0;      ///< It is known only once the run is over.
    std::uint64_t next_sequence = 0;  ///< It follows that of the last frame taken.

    [[nodiscard]] Slot& at(std::uint64_t count) { return ring[count % ring.size()]; }
    [[nodiscard]] std::uint8_t* buffer(std::uint64_t count) {
      return flow_sets[at(count).flow_set].front();
    }
  };
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] std::pair<Room, std::uint8_t*> claim(const Stamp& stamp,
                                                     Clock::time_point deadline);
  /// Gives up the claim, and hands the frame over unless `stamp` is null.
  void commit(const Stamp* stamp) noexcept;
  /// Writes the oldest saved frame if a buffer is soon free. Returns false if there is none.
  bool put_saved_frame();
  void queue(std::size_t flow_set) noexcept;
  [[nodiscard]] std::optional<Received> take() noexcept;
  void close_run() noexcept;

  // These are called with the lock held.
  [[nodiscard]] Room room(bool for_saved_frame) const noexcept;
  [[nodiscard]] Room await_room(Lock& lock, Clock::time_point deadline, bool for_saved_frame);
  void hand_over(Lock& lock, const Label& label) noexcept;
  void save_undelivered();

  const bool is_live_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;

  std::optional<Run> run_;
  std::optional<std::uint64_t> limit_;
  bool is_running_ = false;
  bool is_writing_ = false;  ///< The run stays open while this is set.
  Clock::duration period_{};
  Clock::time_point due_;

  FrameNumbering numbering_;
  std::uint64_t first_sequence_ = 0;  ///< The present or the next run counts its frames from here.
  bool has_restarted_ = false;
  std::deque<SavedFrame> saved_;
  bool is_ending_ = false;
  std::exception_ptr failure_;
};

}  // namespace cugrab::detail
