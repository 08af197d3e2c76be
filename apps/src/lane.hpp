#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>

#include "commands.hpp"
#include "cugrab/cugrab.hpp"
#include "grab_report.hpp"
#include "output_name.hpp"
#include "save_queue.hpp"
#include "stages/stages.hpp"

namespace cugrab::app {

/// One camera's way through `cugrab grab`: its own pool, stream, stages and output. One thread at a
/// time works on its frames; any may ask for its report or end it.
class Lane : detail::Immovable {
 public:
  /// This and `allocate` find out whatever can be known to be wrong beforehand.
  Lane(const GrabOptions& options, std::size_t index, std::optional<OutputName> output);

  [[nodiscard]] Camera& camera() noexcept { return camera_; }

  void allocate(const Device& device);
  /// The acquisition lives until `close()`.
  Acquisition& start(const Until& until, const AcquisitionOptions& options);
  void finish();
  void close();

  /// These two are apart so that several lanes' work can run side by side.
  void enqueue(const Frame& frame);
  void complete(Frame frame);
  void set_unmatched(std::uint64_t count);

  /// Writes whatever is still to be written.
  void save();
  [[nodiscard]] bool output_is_broken() { return queue_ && queue_->is_broken(); }
  [[nodiscard]] bool reader_has_gone() { return queue_ && queue_->reader_has_gone(); }

  [[nodiscard]] CameraReport report();

 private:
  using Clock = std::chrono::steady_clock;

  /// What --as and --byte-order make of the format that the camera names.
  [[nodiscard]] PixelFormat real_format(PixelFormat named) const;
  void plan(const ImageSpec& frame);

  const GrabOptions& options_;
  Stages stages_;
  Memory memory_;
  std::optional<OutputName> output_;
  Camera camera_;
  std::optional<PixelFormat> label_;
  bool is_big_endian_ = false;

  std::optional<Stream> stream_;
  std::optional<FlowSetPool> pool_;
  std::optional<Chain> chain_;
  std::optional<Result> result_;
  std::optional<SaveQueue> queue_;
  std::uint64_t results_ = 0;
  Clock::time_point first_result_;

  std::mutex mutex_;
  CameraReport report_;
  std::optional<Acquisition> acquisition_;
};

}  // namespace cugrab::app
