#pragma once

#include <gst/base/gstbasesrc.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include "buffer_wrapper.hpp"
#include "cugrab/acquisition.hpp"
#include "processing.hpp"

namespace cugrab::plugin {

/// These are the properties of `cugrabsrc`.
struct SourceSettings {
  std::string camera;
  std::string features;
  std::string load;
  std::string pipeline;
  std::string device = "auto";
  std::string memory = "auto";
  unsigned buffers = 8;
};

/// The work of a `cugrabsrc`, from opening its camera to closing it. `negotiate` and `next` belong
/// to the streaming thread, and any thread may make the other calls.
class Capture {
 public:
  Capture(GstBaseSrc* element, const SourceSettings& settings);

  [[nodiscard]] bool is_live() const noexcept { return camera_.is_live(); }
  /// Returns what the source could deliver when it was opened.
  [[nodiscard]] GstCaps* caps() const noexcept { return caps_.get(); }
  void answer_latency(GstQuery* query) const;

  void allow_video_meta(bool is_allowed) { wrapper_.allow_video_meta(is_allowed); }
  /// Drops the frames that have arrived so far, as after a pause.
  void drop_old_frames() noexcept { oldest_wanted_ = std::chrono::steady_clock::now(); }

  /// Agrees on caps with downstream, and sets the camera to them. Returns false if the pad is
  /// flushing. Throws `InputError` if there are no such caps.
  bool negotiate();

  /// Waits for a frame, until the source ends or `is_flushing` becomes true.
  GstFlowReturn next(const std::atomic<bool>& is_flushing, GstBuffer** buffer);

 private:
  bool agree_on_caps(const std::optional<ImageSpec>& frame);
  void start();
  void stamp(GstBuffer* buffer, const FrameInfo& frame);
  [[nodiscard]] GstClockTime live_time(const FrameInfo& frame) const;
  [[nodiscard]] GstClockTime stored_time(const FrameInfo& frame) const;

  GstBaseSrc* element_;
  std::size_t buffer_count_;
  Memory memory_;
  Stages stages_;
  Stream stream_;
  Camera camera_;
  bool offers_cuda_;
  Owned<GstCaps> caps_;
  Owned<GstCaps> camera_clock_{gst_caps_new_empty_simple("timestamp/x-cugrab")};
  BufferWrapper wrapper_{stream_};

  std::optional<ImageSpec> input_;  ///< These are the frames for which the caps were agreed.
  std::optional<Processor> processor_;
  std::atomic<double> rate_hz_{0};
  std::atomic<std::chrono::steady_clock::time_point> oldest_wanted_{};
  std::optional<FrameInfo> previous_;
  GstClockTime previous_time_ = 0;
  std::optional<Acquisition> acquisition_;
};

}  // namespace cugrab::plugin
