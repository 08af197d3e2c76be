#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cugrab/camera.hpp"
#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

/// Sets a camera's outputs on a thread of its own, so that the frame loop neither allocates nor
/// waits for the camera's answer. Only `missed` may be called from another thread.
class Signaller : Immovable {
 public:
  /// Throws `InputError` if the camera lacks an output. The camera must outlive this.
  Signaller(Camera& camera, std::vector<std::string> outputs);
  ~Signaller() { join(); }

  /// Turns the outputs off, and starts the thread.
  void start();
  /// Has the outputs set for a frame from the camera's `connection`. It first waits for the write
  /// before, so that no change is skipped and none is more than a frame late. Throws if the camera
  /// has refused that write.
  void set(bool is_on, std::uint64_t connection);
  /// Waits for the last write, and throws if the camera has refused it.
  void finish();

  /// Counts the frames for which the camera did not answer.
  [[nodiscard]] std::uint64_t missed();

 private:
  void write(bool is_on);
  void work();
  void join() noexcept;

  Camera& camera_;
  std::vector<std::string> outputs_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<bool> wanted_;  ///< This value waits to be written, or is being written.
  std::optional<bool> held_;    ///< The camera is known to hold this value.
  std::uint64_t connection_ = 0;
  std::uint64_t missed_ = 0;
  bool is_finishing_ = false;
  std::exception_ptr refusal_;
  std::thread thread_;
};

}  // namespace cugrab::detail
