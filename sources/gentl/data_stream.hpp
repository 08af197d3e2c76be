#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device_connection.hpp"

namespace cugrab::detail::gentl {

/// Holds a camera's first data stream open.
class DataStream : Immovable {
 public:
  /// The connection outlives the stream. Throws `CameraError` if the camera has no stream.
  explicit DataStream(const DeviceConnection& camera);
  ~DataStream();

  [[nodiscard]] const DeviceConnection& camera() const noexcept { return camera_; }
  [[nodiscard]] const Api& api() const noexcept { return camera_.api(); }
  [[nodiscard]] Handle handle() const noexcept { return stream_; }

  /// Returns the size of each GenDC flow. The result is empty if frames do not come in flows.
  [[nodiscard]] std::vector<std::size_t> flow_sizes() const;
  /// The result is empty unless the producer, and not the camera, decides the size of a buffer.
  [[nodiscard]] std::optional<std::size_t> payload_size() const;
  [[nodiscard]] std::size_t alignment() const;
  [[nodiscard]] std::size_t fewest_buffers() const;

  void start();
  void stop() noexcept;

  // The rest are safe from any thread.

  /// Counts the frames since the start that have found no buffer, if the producer counts them.
  [[nodiscard]] std::optional<std::uint64_t> underruns() const noexcept;

  /// Keeps the first failure of a call that must not throw.
  void note_failure(Status status, const char* action) noexcept;
  void forget_failure() noexcept;
  [[nodiscard]] std::exception_ptr failure() const;

 private:
  [[nodiscard]] std::optional<std::uint64_t> ask(StreamInfo what) const noexcept;

  const DeviceConnection& camera_;
  Handle stream_ = nullptr;
  bool is_started_ = false;
  std::atomic<bool> counts_underruns_{false};
  std::uint64_t underruns_at_start_ = 0;
  mutable std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace cugrab::detail::gentl
