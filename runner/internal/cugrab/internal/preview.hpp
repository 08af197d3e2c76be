#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/picture_samples.hpp"
#include "cugrab/internal/preview_renderer.hpp"
#include "cugrab/result_sink.hpp"
#include "cugrab/runner_options.hpp"

namespace cugrab::detail {

/// A sink that keeps one camera's latest picture for viewers. The runner's thread only enqueues a
/// copy now and then, and never waits for a rendering. The viewers' threads do the rest, and hold
/// no lock while they send.
class Preview final : public ResultSink {
 public:
  struct Status {
    bool is_paused;
    bool is_raw;
    bool has_pipeline_picture;  ///< If this is false, the preview always shows the camera's frames.
    Clock::duration silence;    ///< This is the time since the last frame.
    /// The silence has lasted two seconds, and three times as long as the last gap between frames.
    bool is_stalled;
  };

  /// Chooses the picture to show, and adds it to the graph's outputs if necessary. If the picture
  /// is the unchanged frame, the preview needs no output. Pass the options of the runner.
  Preview(Graph& graph, RunnerOptions options);

  void prepare(const Camera& camera, const Pipeline& pipeline) override;
  void take(const Frame& frame, const ResultLease& results) override;

  /// Waits a moment for a picture that is newer than `seen`, and then renders the latest picture.
  /// This and `snapshot` return nothing before the first frame, and are safe from any thread.
  [[nodiscard]] std::optional<Rendering> render(const Viewport& viewport, std::uint64_t seen);
  /// Returns a PNG at the picture's full size and bit depth.
  [[nodiscard]] std::optional<std::string> snapshot();
  /// Measures a region of the latest picture, or all of the picture.
  [[nodiscard]] std::optional<RegionLevels> levels(const std::optional<Rect>& region);

  // These three calls are safe from any thread, and the first two affect every viewer.
  /// While it is paused, the preview keeps its picture, and the run goes on.
  void set_paused(bool is_paused) noexcept { is_paused_ = is_paused; }
  /// Shows the camera's frames in place of the pipeline's picture, from the next frame on.
  void set_raw(bool is_raw) noexcept { wants_raw_ = is_raw; }
  [[nodiscard]] Status status() const noexcept;

 private:
  void copy_picture(const InputImage& image, const Device& device, PixelFormat format);
  void copy_prediction(const Prediction& prediction);
  /// Throws if the last picture could not be copied.
  [[nodiscard]] bool has_picture() const;
  [[nodiscard]] PreviewRenderer& renderer();

  RunnerOptions options_;
  std::string picture_name_;  ///< It is empty if the preview shows the frames as they come.
  std::string boxes_name_;
  std::string blobs_name_;
  Clock::time_point last_copied_;
  std::atomic<Clock::time_point> last_asked_{Clock::time_point()};
  std::atomic<Clock::time_point> last_frame_{Clock::now()};
  std::atomic<Clock::duration> last_gap_{Clock::duration::zero()};
  bool has_had_frame_ = false;
  std::atomic<bool> is_paused_{false};
  std::atomic<bool> wants_raw_{false};

  std::mutex mutex_;
  std::condition_variable copied_;
  std::optional<Stream> copy_stream_;
  std::optional<Image> latest_;
  PixelFormat format_{};
  bool is_raw_ = false;
  std::optional<Prediction> prediction_;  ///< A viewer's thread decodes this copy.
  BlobList blobs_;
  std::uint64_t number_ = 0;
  std::exception_ptr copy_failure_;
  std::optional<PreviewRenderer> renderer_;
};

}  // namespace cugrab::detail
