#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "cugrab/camera.hpp"
#include "cugrab/flow_set_pool.hpp"
#include "cugrab/frame.hpp"

namespace cugrab {

namespace detail {
class Session;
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
  latest,   ///< A newer one replaces them, and they count as skipped. Files are always ordered.
};

struct AcquisitionOptions {
  Release release = Release::synchronize;
  Queue queue = Queue::ordered;
};

struct Statistics {
  std::uint64_t delivered = 0;   ///< Handed to the consumer.
  std::uint64_t lost = 0;        ///< Never seen: known from a gap before a later frame's id.
  std::uint64_t incomplete = 0;  ///< Arrived damaged, and were not delivered.
  std::uint64_t skipped = 0;     ///< Replaced under `Queue::latest`.
};

enum class WaitStatus { frame, timeout, end };

struct WaitResult {
  WaitStatus status = WaitStatus::end;
  Frame frame;  ///< Empty unless the status is `frame`.
};

/// A camera streaming into a pool, from construction to destruction. It keeps both alive.
///
/// A thread of its own receives, counts and requeues, whatever the consumer is doing. All calls are
/// safe from any thread. Destroying it stops the camera and waits for deferred releases.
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

  /// Ends the acquisition and wakes its consumers. Frames not yet taken are dropped, uncounted.
  void stop() noexcept;

  [[nodiscard]] Statistics statistics() const;

 private:
  std::unique_ptr<detail::Session> session_;
};

}  // namespace cugrab
