#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/jpeg.hpp"
#include "cugrab/pipeline.hpp"

namespace cugrab::app {

/// What a browser has room for, and which part of the picture it wants there.
struct Viewport {
  Size room;
  std::optional<Rect> part;
};

struct Rendering {
  std::uint64_t number = 0;  ///< Counts the pictures that were offered and taken.
  ImageSpec whole;
  Rect part;
  ImageStats stats;
  std::vector<Box> boxes;
  bool is_lossless = false;  ///< Then it is a PNG, and else a JPEG.
  std::string bytes{};
};

/// One camera's latest picture. Its lane only enqueues a copy now and then, and never waits. All
/// else is done by the threads that ask, and none of them holds anything while it sends.
class Preview {
 public:
  /// Finds the picture in a graph whose outputs are complete, and adds it to them if need be.
  explicit Preview(Graph& graph);

  /// Whether it shows the frames as they come, which its lane then has to hold for `offer`.
  [[nodiscard]] bool shows_frames() const noexcept { return picture_name_.empty(); }
  /// `format` is what the frame really is. There are no results where there is no pipeline.
  void offer(const Lease& frame, PixelFormat format, const Results* results);

  /// Waits a moment for a picture that is newer than `seen`, and then takes what there is.
  [[nodiscard]] std::optional<Rendering> render(const Viewport& viewport, std::uint64_t seen);
  /// A PNG at the picture's full size and depth.
  [[nodiscard]] std::optional<std::string> snapshot();

 private:
  using Clock = std::chrono::steady_clock;

  /// Turns a picture into something to look at.
  struct Darkroom {
    Darkroom(const Image& picture, PixelFormat format);

    Stream stream;
    Pipeline pipeline;
    Results results;
    JpegEncoder encoder;
    std::optional<Image> small;
    std::uint64_t number = 0;
  };

  void take(const InputImage& image, const Device& device, PixelFormat format);
  /// Throws if the last picture could not be taken.
  [[nodiscard]] bool has_picture() const;
  Darkroom& develop();

  std::string picture_name_;
  std::string boxes_name_;
  Clock::time_point last_offer_;
  std::atomic<Clock::time_point> last_asked_{Clock::time_point()};

  std::mutex mutex_;
  std::condition_variable offered_;
  std::optional<Stream> copying_;
  std::optional<Image> latest_;
  PixelFormat format_{};
  std::vector<Box> boxes_;
  std::uint64_t number_ = 0;
  std::exception_ptr refusal_;
  std::optional<Darkroom> darkroom_;
};

}  // namespace cugrab::app
