#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/payload_report.hpp"

namespace cugrab::detail {

class BufferState;

/// The address at which the CPU writes each flow of one flow set.
using FlowAddresses = std::vector<std::uint8_t*>;

/// Takes the news from a receiver that has a thread of its own and knows how far a frame has come.
/// The receiver calls it on that thread, while holding no lock that `push` or `pop` takes. No call
/// waits for long or allocates.
class ProgressListener : Immovable {
 public:
  virtual ~ProgressListener() = default;

  /// Says which flow set `pop` will return next. `announced` describes the frame that it will hold.
  virtual void on_started(std::size_t flow_set, const PayloadReport& announced) noexcept = 0;
  /// That many bytes from the start of its first flow have arrived, and are never written again.
  virtual void on_bytes(std::uint64_t bytes) noexcept = 0;
  /// A frame will probably be complete by that time, so a consumer should stay awake.
  virtual void on_nearly_complete(Clock::time_point latest) noexcept = 0;
  /// Takes the place of `on_arrival`, and calls `pop` at once.
  virtual void on_finished() noexcept = 0;
};

/// What a source needs to open a receiver. The references are good only during that call.
struct ReceiverRequest {
  const std::string& camera_id;
  const AcquisitionOptions& options;
  /// A receiver refers to a flow set by its index in this list.
  std::vector<FlowAddresses> flow_sets;
  std::size_t payload_bytes;  ///< The size of the first flow, as the source has asked for it.
  /// Tells whether the program has set a feature, so that the source must leave it as it is.
  std::function<bool(const std::string& feature)> was_chosen;
  /// The receiver calls this on its own thread after each frame. It neither blocks nor allocates.
  std::function<void()> on_arrival;
  ProgressListener& progress;  ///< This reference is good for as long as the receiver lives.
  std::vector<std::string>& warnings;
  /// These are the flow sets' first buffers, for a receiver that has the GPU write its frames. They
  /// are good for as long as the receiver lives.
  std::vector<BufferState*> first_flows{};

  /// Adds a warning that starts with the camera's name.
  void warn(const std::string& remark) const {
    warnings.push_back("camera '" + camera_id + "': " + remark);
  }
};

/// A flow set that a receiver has finished with, whether or not the frame in it is whole.
struct Received {
  std::size_t index = 0;
  PayloadReport report;
  Clock::time_point arrival;
  /// Frames before this one may have been lost, though the ids show no gap. The source warns of it.
  bool follows_uncounted_gap = false;
};

/// Writes a source's frames into a pool's memory. Nothing writes to the pool once it is destroyed.
class Receiver : Immovable {
 public:
  virtual ~Receiver() = default;

  // These two neither block nor allocate. The caller keeps them from overlapping.

  /// Lets the receiver fill a flow set.
  virtual void push(std::size_t flow_set) noexcept = 0;
  /// Takes back the flow set that was filled first, if there is one.
  [[nodiscard]] virtual std::optional<Received> pop() noexcept = 0;

  // With these, a receiver may let a consumer do its waiting, which saves waking that consumer. The
  // first and the last do not block. The destructor waits for a consumer that has begun.

  /// If this returns true, the caller must call `wait_on_this_thread`. `is_idle` is false if the
  /// caller only looks for a frame. The listener hears when the answer may have changed.
  [[nodiscard]] virtual bool try_begin_wait(bool /*is_idle*/) noexcept { return false; }
  /// Returns once `pop` has a frame or `limit` has passed, or sooner.
  virtual void wait_on_this_thread(Clock::duration /*limit*/) noexcept {}
  /// Ends such a wait, and allows no more.
  virtual void end_waits() noexcept {}

  // These are safe from any thread.

  /// The result is empty unless the frames come over GigE Vision or USB3 Vision.
  [[nodiscard]] virtual std::optional<ReceiverKind> kind() const noexcept { return std::nullopt; }
  [[nodiscard]] virtual PacketCounts packet_counts() const noexcept { return {}; }
  [[nodiscard]] virtual std::optional<CaptureMethod> capture_method() const noexcept {
    return std::nullopt;
  }

  // The rest help to count lost frames. One other thread calls them, and they may block.

  /// The core calls this several times a second. It returns whether the receiver has meanwhile
  /// thrown a frame away in a manner that leaves no gap in the ids.
  virtual bool review() noexcept { return false; }
  /// Tells whether the camera keeps sending something from which this receiver makes no frames.
  [[nodiscard]] virtual bool is_unreadable() noexcept { return false; }
  /// Tells whether a frame has begun to arrive, and has not been finished or given up.
  [[nodiscard]] virtual bool has_open_frames() noexcept { return false; }
  /// Tells whether a frame has found no buffer since the last frame that did. A receiver that
  /// cannot know goes by whether the pool has been full since then.
  [[nodiscard]] virtual bool has_turned_frames_away(bool pool_was_full) noexcept {
    return pool_was_full;
  }
};

}  // namespace cugrab::detail
