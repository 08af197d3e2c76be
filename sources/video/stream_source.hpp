#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "inlet_source.hpp"
#include "video_image.hpp"

namespace cugrab::detail {

/// Supplies the frames of a video that cannot be read twice. Its thread reads a live video all the
/// time, so that an acquisition starts with a fresh frame.
class StreamSource final : public InletSource {
 public:
  /// A network stream has no end. When it stops or changes, the source counts as lost.
  enum class Kind { pipeline, network };

  /// `reader` holds its first frame. `name` stands for the video in messages.
  StreamSource(Kind kind, const std::string& name, std::unique_ptr<VideoReader> reader);
  ~StreamSource() override;

  [[nodiscard]] std::string silence_causes() const override;
  [[nodiscard]] std::vector<std::string> take_warnings() override;

 protected:
  std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) override;

 private:
  void run() noexcept;
  void offer_frame();
  /// Returns false if no further frame will come.
  bool await_frame();

  Kind kind_;
  std::string name_;
  std::unique_ptr<VideoReader> reader_;
  VideoImage image_;
  std::atomic<PixelFormat> format_{};  ///< It is that of the present or the last run.
  std::uint64_t last_id_ = 0;
  bool has_untold_gap_ = false;
  Clock::time_point next_warning_;
  std::atomic<bool> is_closing_{false};
  std::thread thread_;
};

}  // namespace cugrab::detail
