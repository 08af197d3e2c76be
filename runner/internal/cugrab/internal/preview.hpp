#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/preview_renderer.hpp"
#include "cugrab/result_sink.hpp"
#include "cugrab/runner_options.hpp"

namespace cugrab::detail {

/// A sink that keeps one camera's latest picture for viewers. The runner's thread only enqueues a
/// copy now and then, and never waits for a rendering. The viewers' threads do the rest, and hold
/// no lock while they send.
class Preview final : public ResultSink {
 public:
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

 private:
  void copy_picture(const InputImage& image, const Device& device, PixelFormat format);
  void copy_prediction(const Prediction& prediction);
  /// Throws if the last picture could not be copied.
  [[nodiscard]] bool has_picture() const;

  RunnerOptions options_;
  std::string picture_name_;  ///< It is empty if the preview shows the frames as they come.
  std::string boxes_name_;
  std::string blobs_name_;
  Clock::time_point last_copied_;
  std::atomic<Clock::time_point> last_asked_{Clock::time_point()};

  std::mutex mutex_;
  std::condition_variable copied_;
  std::optional<Stream> copy_stream_;
  std::optional<Image> latest_;
  PixelFormat format_{};
  std::optional<Prediction> prediction_;  ///< A viewer's thread decodes this copy.
  BlobList blobs_;
  std::uint64_t number_ = 0;
  std::exception_ptr copy_failure_;
  std::optional<PreviewRenderer> renderer_;
};

}  // namespace cugrab::detail
