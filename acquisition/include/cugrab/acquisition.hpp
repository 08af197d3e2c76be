#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cugrab/arriving_frame.hpp"
#include "cugrab/camera.hpp"
#include "cugrab/flow_set_pool.hpp"
#include "cugrab/frame.hpp"

namespace cugrab {

namespace detail {
class Supervisor;
}

/// Limits an acquisition, which ends at the first limit that it reaches. A file loops to reach a
/// limit, and plays once if there is no limit. A pipe or a feed never loops, and may end sooner. A
/// camera without a limit runs until `stop()`.
struct Until {
  std::optional<std::uint64_t> frame_count;  ///< Only delivered frames count.
  std::optional<std::chrono::nanoseconds> duration;

  [[nodiscard]] static Until frames(std::uint64_t count) { return {count, std::nullopt}; }
  [[nodiscard]] static Until elapsed(std::chrono::nanoseconds time) { return {std::nullopt, time}; }
};

/// Chooses how a released frame waits for the streams that read it.
enum class Release {
  /// The releasing thread synchronizes the streams, so their results are ready afterwards.
  synchronize,
  /// The acquisition watches an event on each stream, so that the work on several frames can
  /// overlap. Managed memory on a GPU without concurrent managed access still synchronizes.
  deferred,
};

/// Chooses what happens to frames that the consumer has not taken yet.
enum class Queue {
  ordered,  ///< Frames wait, oldest first. When the pool runs out, new frames are lost.
  /// A newer frame replaces the waiting frame, which counts as skipped. This needs three buffers:
  /// one to hold, one to wait and one to fill. Files are always ordered.
  latest,
};

/// Chooses how Aravis reads a USB3 Vision camera.
enum class UsbMode { automatic, synchronous, asynchronous };

/// Chooses who receives a GigE Vision camera's packets.
enum class ReceiverKind {
  /// This is `direct`, unless a packet socket is asked for. It changes to `aravis`, with a warning,
  /// if the camera sends something that the direct receiver cannot read.
  automatic,
  direct,  ///< cugrab's own receiver has Linux write each packet's pixels to their place in the
           ///< pool.
  aravis,  ///< Aravis's receiver copies each packet once more, and delivers only whole frames.
};

/// Returns "auto", "direct" or "aravis".
[[nodiscard]] constexpr std::string_view to_string(ReceiverKind kind) noexcept {
  if (kind == ReceiverKind::automatic) return "auto";
  return kind == ReceiverKind::direct ? "direct" : "aravis";
}

/// Says how a V4L2 camera's frames get into the pool.
enum class CaptureMethod {
  user_pointers,   ///< The driver writes into the pool's memory.
  driver_buffers,  ///< The pool is made of the driver's buffers, which are registered with CUDA.
  copy,            ///< The CPU copies each frame from the driver's buffers.
  gpu_decode,      ///< nvJPEG decodes each MJPEG frame into the pool.
  cpu_decode,      ///< libjpeg-turbo decodes each MJPEG frame into the pool.
};

/// Returns "user-pointers", "driver-buffers", "copy", "gpu-decode" or "cpu-decode".
[[nodiscard]] constexpr std::string_view to_string(CaptureMethod method) noexcept {
  switch (method) {
    case CaptureMethod::user_pointers: return "user-pointers";
    case CaptureMethod::driver_buffers: return "driver-buffers";
    case CaptureMethod::gpu_decode: return "gpu-decode";
    case CaptureMethod::cpu_decode: return "cpu-decode";
    case CaptureMethod::copy: break;
  }
  return "copy";
}

/// Reports something that an operator should know. No event ends an acquisition.
struct CameraEvent {
  enum class Kind {
    disconnected,  ///< The camera has vanished, and is being looked for.
    reconnected,   ///< The camera is back and streaming, with its settings restored.
    starved,       ///< The program holds every buffer. This comes at most once a minute.
    incomplete,    ///< Frames are arriving damaged. This comes at most once a minute.
    warning,       ///< It is anything else, such as a link that is too slow.
  };

  Kind kind = Kind::warning;
  std::string message;  ///< It names the camera, the cause and the fix.
};

struct AcquisitionOptions {
  Release release = Release::synchronize;
  Queue queue = Queue::ordered;

  /// A thread of the acquisition's calls this with each event, one call at a time, while frames go
  /// on arriving. It may use the camera and stop the acquisition, but must not destroy the
  /// acquisition. An exception ends the acquisition. If this is empty, the messages go to the log
  /// handler.
  std::function<void(const CameraEvent&)> on_event{};
  /// If this is false, a camera that vanishes ends the acquisition with `CameraError`.
  bool reconnect = true;
  /// Gives the receiving threads real-time priority, or warns that the system does not allow it.
  bool realtime = false;
  /// Has Aravis's receiver take GigE Vision from a packet socket, which needs CAP_NET_RAW and
  /// delays frames by milliseconds. It cannot be combined with `ReceiverKind::direct`.
  bool packet_socket = false;
  UsbMode usb_mode = UsbMode::automatic;

  /// If this is set, a thread of the acquisition's calls it with each frame, in order and one call
  /// at a time, and `next()` is not used. It may keep the frame, use the camera and stop the
  /// acquisition, but must not destroy or wait for the acquisition. An exception ends the
  /// acquisition, and `wait()` throws it.
  std::function<void(Frame)> on_frame{};

  ReceiverKind receiver = ReceiverKind::automatic;

  /// Leaves the camera ready but stopped until `Acquisition::start`. Getting ready can take a third
  /// of a second, so set this for cameras that are to start together.
  bool start_later = false;
};

/// At every moment, sent = delivered + lost + incomplete + skipped + waiting.
struct FrameCounts {
  std::uint64_t sent = 0;       ///< These are all frames up to the last id seen on each connection.
  std::uint64_t delivered = 0;  ///< These frames were handed to the consumer.
  std::uint64_t lost = 0;       ///< These frames never arrived, and left a gap in the ids.
  std::uint64_t incomplete = 0;  ///< These frames arrived damaged, and were not delivered.
  std::uint64_t skipped = 0;     ///< `Queue::latest` replaced these, or `stop()` dropped them.
  std::uint64_t waiting = 0;  ///< These are complete and not yet taken. None are left at the end.
  std::uint64_t reconnects = 0;
};

/// Counts a GigE Vision stream's packets. Only the direct receiver does that.
struct PacketCounts {
  std::uint64_t received = 0;  ///< These packets went into frames.
  std::uint64_t resent = 0;    ///< These received packets came after a request to resend them.
  std::uint64_t missing = 0;   ///< Incomplete frames still lacked these when they were given up.
  /// These packets reached this machine, which dropped them because the socket's buffer was full.
  std::uint64_t overflowed = 0;
  /// These packets were truncated, oversized or contradictory, or came from another address.
  std::uint64_t rejected = 0;
  /// These packets were duplicates, came too late, found no free buffer, or reported an error.
  std::uint64_t unused = 0;
};

enum class WaitStatus { frame, timeout, end };

struct WaitResult {
  WaitStatus status = WaitStatus::end;
  Frame frame;  ///< It is empty unless the status is `frame`.
};

/// Streams a camera's frames into a pool, from its construction to its destruction. It keeps the
/// camera and the pool alive.
///
/// One thread of its own counts the frames and returns buffers to the camera, whatever the consumer
/// is doing. Another finds the camera again if it vanishes. All calls are safe from any thread.
/// Destroying an acquisition stops the camera and waits for deferred releases.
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

  /// Starts a camera that `AcquisitionOptions::start_later` has left stopped, and begins its time
  /// limit. It does nothing otherwise, or a second time. A failure also ends the acquisition.
  void start();

  /// Blocks for the next complete frame. The result is empty only at the end or after `stop()`.
  ///
  /// A failure is thrown once, and then the acquisition has ended. A failed release is thrown at
  /// once. A failure of the camera or the file is thrown after the frames that came before it.
  [[nodiscard]] Frame next();

  /// Does what `next()` does, but gives up after `timeout`.
  [[nodiscard]] WaitResult wait_for(std::chrono::nanoseconds timeout);

  /// Does what `next()` does, but returns as soon as the frame's first rows are there. The frame is
  /// already whole unless it comes through the direct receiver, and also in managed memory that
  /// must be attached to streams, as on a Jetson.
  [[nodiscard]] ArrivingFrame next_arriving();

  /// Blocks until the run has ended and `AcquisitionOptions::on_frame` has returned for the last
  /// time. It throws the failure that ended the run, once. Without `on_frame` it throws
  /// `InputError`.
  void wait();

  /// Ends the run now, and does not block. The end follows the frames that the camera has sent so
  /// far. It may be up to a second later, because a loss shows only in the next frame's id.
  void finish() noexcept;
  /// Ends the acquisition at once and wakes its consumers. Waiting frames count as skipped.
  void stop() noexcept;

  [[nodiscard]] FrameCounts counts() const;
  /// Counts the times that frames may have been lost without being counted, as while the camera was
  /// away or while the pool was full at the end. Each comes with an event. If this, `lost` and
  /// `incomplete` are all 0 at the end, no frame is missing.
  [[nodiscard]] std::uint64_t uncounted_gaps() const;
  /// Returns `direct` or `aravis`. The result is empty for `sim` and for files.
  [[nodiscard]] std::optional<ReceiverKind> receiver() const;
  [[nodiscard]] PacketCounts packet_counts() const;
  /// Returns how the latest connection's frames get into the pool. The result is empty unless the
  /// camera is a V4L2 camera.
  [[nodiscard]] std::optional<CaptureMethod> capture_method() const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] detail::Supervisor& state() const noexcept { return *supervisor_; }

  std::unique_ptr<detail::Supervisor> supervisor_;
};

}  // namespace cugrab
