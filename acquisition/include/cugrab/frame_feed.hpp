#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/camera.hpp"
#include "cugrab/image_view.hpp"

namespace cugrab {

namespace detail {
class FeedSource;
}

/// Chooses what `FrameFeed::push` does when no buffer is free, or no acquisition is running.
enum class WhenFull {
  wait,  ///< It waits, so that no frame is lost. The camera is not live, just as a file is not.
  lose,  ///< It returns at once, and a running acquisition counts the frame as lost.
};

struct FeedOptions {
  WhenFull when_full = WhenFull::wait;
  /// `push` throws after it has waited this long, so a program that waits for itself does not hang.
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);
  std::string name = "feed";  ///< This is the camera's id in messages and reports.
};

/// Makes a camera out of frames that the program gets elsewhere, such as from another maker's
/// library. All calls are safe from any thread. Destroying a feed closes it.
class FrameFeed {
 public:
  /// Every frame must have the size and format in `spec`. Throws `InputError` if they are invalid.
  explicit FrameFeed(const ImageSpec& spec, const FeedOptions& options = {});

  FrameFeed(FrameFeed&& other) noexcept;
  FrameFeed& operator=(FrameFeed&& other) noexcept;
  FrameFeed(const FrameFeed&) = delete;
  FrameFeed& operator=(const FrameFeed&) = delete;
  ~FrameFeed();

  /// Returns the camera that delivers the frames, which may outlive the feed. Each call gives a
  /// handle to the same camera.
  [[nodiscard]] Camera camera() const;

  /// Copies an image from host memory into the acquisition's pool, so you may reuse that memory as
  /// soon as the call returns. Returns false if the frame is lost or the feed is closed.
  ///
  /// A gap between two ids counts as lost frames. Without an `id`, the frame gets the next one.
  /// `time` becomes its `camera_time`, and is by default the steady clock's time at this call.
  ///
  /// Throws `InputError` for a wrong size or format, and after the timeout. The frame has then been
  /// neither taken nor counted.
  bool push(const ImageView& image, std::optional<std::uint64_t> id = std::nullopt,
            std::optional<std::chrono::nanoseconds> time = std::nullopt);

  /// Waits for up to `timeout`, and returns whether `push` would now go ahead without waiting.
  [[nodiscard]] bool wait_until_ready(std::chrono::nanoseconds timeout) const;

  /// Ends the feed for good. Its acquisition ends after the frames that have been pushed, and a
  /// `push` that is waiting returns false.
  void close() noexcept;
  [[nodiscard]] bool is_closed() const;

 private:
  std::shared_ptr<detail::FeedSource> source_;
  Camera camera_;
};

}  // namespace cugrab
