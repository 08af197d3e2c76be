#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cugrab/internal/port.hpp"
#include "cugrab/internal/threaded_receiver.hpp"
#include "stored_frames.hpp"

namespace cugrab::detail {

/// Plays stored frames at the pace that its features set. It holds the registers behind those
/// features, and is safe from any thread.
class FilePlayer final : public Port {
 public:
  explicit FilePlayer(std::unique_ptr<StoredFrames> frames);

  [[nodiscard]] std::string xml() const { return description_.xml(); }
  Reply read(std::uint64_t address, std::size_t size, void* out) override;
  Reply write(std::uint64_t address, std::size_t size, const void* data) override;

  /// Returns the number of frames from StartFrame to the end, if the file states it.
  [[nodiscard]] std::optional<std::uint64_t> length() const;
  /// Throws `InputError` if the file is known to end before StartFrame.
  void require_start_frame() const;
  [[nodiscard]] Timeline timeline() const { return frames_->timeline(); }
  [[nodiscard]] bool has_own_times() const noexcept { return frames_->has_own_times(); }
  [[nodiscard]] std::optional<std::string> chunk_description() const {
    return frames_->chunk_description();
  }

  /// Begins a run with the present size and format. The player must outlive the result.
  [[nodiscard]] std::unique_ptr<FrameProducer> open_run();
  void throw_if_failed() const;
  [[nodiscard]] std::vector<std::string> take_warnings();

 private:
  class Run;

  /// It is held while a file is read, so that a frame's warnings are taken before the run ends.
  std::mutex frames_mutex_;
  std::unique_ptr<StoredFrames> frames_;
  Description description_;
  Clock::time_point opened_ = Clock::now();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Registers settings_;
  std::optional<Clock::time_point> started_;  ///< It is empty while the player is stopped.
  std::exception_ptr failure_;
};

}  // namespace cugrab::detail
