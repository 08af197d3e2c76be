#pragma once

#include <gst/app/gstappsink.h>

#include <optional>
#include <string>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/immovable.hpp"
#include "damage_watch.hpp"
#include "gstreamer.hpp"

namespace cugrab::detail {

/// Runs a GStreamer pipeline that ends in an appsink, and gives its samples and then its error.
class SamplePipeline : Immovable {
 public:
  /// The pipeline must have an appsink with this name.
  static constexpr const char* sink_name = "cugrab_frames";

  explicit SamplePipeline(GstOwner<GstElement> pipeline);
  ~SamplePipeline();

  [[nodiscard]] bool is_live() const noexcept { return damage_.is_live; }
  [[nodiscard]] std::uint64_t decoder_faults() const noexcept { return damage_.faults; }

  /// The result is null if the deadline comes first, or if the pipeline has ended.
  [[nodiscard]] GstMiniOwner<GstSample> pull(Clock::time_point deadline);
  [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }
  /// Returns the first error that an element has reported, as sentences.
  [[nodiscard]] const std::optional<std::string>& error() const noexcept { return error_; }

  /// Returns the value of the stream's tag image-orientation, which may be empty.
  [[nodiscard]] std::string orientation() const;

 private:
  void read_bus();

  DamageRecord damage_;
  GstOwner<GstElement> pipeline_;
  GstOwner<GstAppSink> sink_;
  GstOwner<GstPad> sink_pad_;
  GstOwner<GstBus> bus_;
  bool has_started_ = false;
  bool has_ended_ = false;
  std::optional<std::string> error_;
  Clock::time_point last_news_;  ///< The last sample, or the error, came at this time.
};

}  // namespace cugrab::detail
