#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include <filesystem>
#include <memory>
#include <string>

#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {

using SharedBuffer = std::shared_ptr<GstBuffer>;

/// Returns the plugin that was built with the tests.
[[nodiscard]] std::filesystem::path plugin_file();
/// Starts GStreamer and loads that plugin, once.
void load_plugin();

/// Runs elements, given as for gst-launch-1.0, in a `GstHarness` on the system's clock.
class Harness {
 public:
  /// `accepted` limits the caps that come out. With `takes_video_meta`, rows may have any pitch.
  explicit Harness(const std::string& elements, const std::string& accepted = {},
                   bool takes_video_meta = false);
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  ~Harness();

  [[nodiscard]] GstHarness* get() const noexcept { return harness_; }

  /// Throws, with the error from the bus if there is one, unless a buffer comes.
  SharedBuffer pull();
  /// Pushes pixels in rows of this pitch. A pitch other than the default goes in a video meta.
  GstFlowReturn push(const cv::Mat& pixels, std::size_t pitch, GstVideoFormat meta_format = {});
  [[nodiscard]] bool reaches_end();
  /// Waits for an error, and returns its text.
  [[nodiscard]] std::string error();
  /// Returns the caps that come out.
  [[nodiscard]] std::string caps() const;

 private:
  GstBus* bus_;
  GstHarness* harness_;
};

/// Reads a buffer as GStreamer's elements do, by its video meta or else in rows padded to 4 bytes.
[[nodiscard]] cv::Mat pixels_of(const SharedBuffer& buffer, Size size, int type);
[[nodiscard]] const void* address_of(const SharedBuffer& buffer);

[[nodiscard]] testing::AssertionResult equal(const cv::Mat& actual, const cv::Mat& expected);
[[nodiscard]] testing::AssertionResult mentions(const std::string& text, const std::string& part);

/// Returns a simulator's first frame after a pipeline, as the library itself gives it on the CPU.
[[nodiscard]] cv::Mat simulated(Size size, const std::string& format, const std::string& pipeline);
/// Returns the properties of a `cugrabsrc` whose first frame is that frame.
[[nodiscard]] std::string simulator(Size size, const std::string& format);

}  // namespace cugrab::test
