#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/camera.hpp"
#include "cugrab/flow_set_pool.hpp"
#include "cugrab/frame.hpp"

namespace cugrab {

namespace detail {
class Supervisor;
}

/// When an acquisition ends by itself: at the first limit reached. Files loop to reach a limit, and
/// without one play once. A camera without one runs until `stop()`.
struct Until {
  std::optional<std::uint64_t> frame_count;  ///< Delivered frames.
  std::optional<std::chrono::nanoseconds> duration;

  [[nodiscard]] static Until frames(std::uint64_t count) { return {count, std::nullopt}; }
  [[nodiscard]] static Until elapsed(std::chrono::nanoseconds time) { return {std::nullopt, time}; }
};

/// How a released frame waits for its streams.
enum class Release {
  /// The releasing thread synchronizes them, so their results are ready afterwards.
  synchronize,
  /// The acquisition watches an event on each, so that frames overlap. Managed memory on a GPU
  /// without concurrent managed access still synchronizes.
  deferred,
};

/// What happens to frames that the consumer has not taken yet.
enum class Queue {
  ordered,  ///< They wait, oldest first. When the pool runs out, new frames are lost.
  /// A newer one replaces them, and they count as skipped. It needs three buffers: one to hold, one
  /// to wait and one to fill. Files are always ordered.
  latest,
};

/// How Aravis reads a USB3 Vision camera.
enum class UsbMode { automatic, synchronous, asynchronous };

/// Something that an operator should hear of. None of them ends an acquisition.
struct CameraEvent {
  enum class Kind {
    disconnected,  ///< The camera has vanished, and is being looked for.
    reconnected,   ///< It is back, with its settings restored, and streaming.
    starved,       ///< The program holds every buffer. At most once a minute.
    incomplete,    ///< Frames are arriving damaged. At most once a minute.
    warning,       ///< Anything else, such as a link that is too slow.
  };

  Kind kind = Kind::warning;
  std::string message;  ///< Names the camera, the cause and the fix.
};

struct AcquisitionOptions {
  Release release = Release::synchronize;
  Queue queue = Queue::ordered;

  /// Runs on a thread of the acquisition's, one call at a time, while frames go on arriving. It may
  /// use the camera and stop the acquisition, but not destroy it. An exception ends the
  /// acquisition. Without it, the messages go to standard error.
  std::function<void(const CameraEvent&)> on_event{};
  /// Without this, a camera that vanishes ends the acquisition with `CameraError`.
  bool reconnect = true;
  /// Gives the receiving threads real-time priority, or warns that the system does not allow it.
  bool realtime = false;
  /// GigE Vision: receive through a packet socket, which needs CAP_NET_RAW. It saves system calls,
  /// and delays small frames by milliseconds.
  bool packet_socket = false;
  UsbMode usb_mode = UsbMode::automatic;
};

/// At every moment, sent = delivered + lost + incomplete + skipped + waiting.
struct FrameCounts {
  std::uint64_t sent = 0;        ///< From the first to the last id seen on each connection.
  std::uint64_t delivered = 0;   ///< Handed to the consumer.
  std::uint64_t lost = 0;        ///< Never seen: known from a gap before a later frame's id.
  std::uint64_t incomplete = 0;  ///< Arrived damaged, and were not delivered.
  std::uint64_t skipped = 0;     ///< Replaced under `Queue::latest`, or dropped by `stop()`.
  std::uint64_t waiting = 0;     ///< Complete, and not yet taken. None are left at the end.
  std::uint64_t reconnects = 0;
};

enum class WaitStatus { frame, timeout, end };

struct WaitResult {
  WaitStatus status = WaitStatus::end;
  Frame frame;  ///< Empty unless the status is `frame`.
};

/// A camera streaming into a pool, from construction to destruction. It keeps both alive.
///
/// A thread of its own receives, counts and requeues, whatever the consumer is doing, and another
/// finds the camera again if it vanishes. All calls are safe from any thread. Destroying it stops
/// the camera and waits for deferred releases.
class Acquisition {
 public:
  /// Throws `InputError` if the pool does not fit the camera's frames, or if either is in use.
  Acquisition(Camera& camera, FlowSetPool& pool, const Until& until = {},
              const AcquisitionOptions& options = {});

  Acquisition(Acquisition&& other) noexcept;
  Acquisition& operator=(Acquisition&& other) noexcept;
  Acquisition(const Acquisition&) = delete;
  Acquisition& operator=(const Acquisition&) = delete;
  ~Acquisition();

  /// Blocks for the next complete frame. It is empty only at the end or after `stop()`.
  ///
  /// A failure is thrown once, and the end follows: a failed release at once, and the camera's or a
  /// file's after the frames that came before it.
  [[nodiscard]] Frame next();

  /// Like `next()`, but gives up after `timeout`.
  [[nodiscard]] WaitResult wait_for(std::chrono::nanoseconds timeout);

  /// Takes no more frames from the camera. The end follows those that are waiting.
  void finish() noexcept;
  /// Ends the acquisition at once and wakes its consumers. Waiting frames count as skipped.
  void stop() noexcept;

  [[nodiscard]] FrameCounts counts() const;

 private:
  std::unique_ptr<detail::Supervisor> supervisor_;
};

}  // namespace cugrab
