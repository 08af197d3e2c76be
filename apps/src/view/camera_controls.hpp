#pragma once

#include <filesystem>
#include <mutex>
#include <string_view>

#include "frame_layout.hpp"
#include "json_messages.hpp"

namespace cugrab::app {

/// Answers the requests that change one camera's run. It is safe to use from any thread.
class CameraControls {
 public:
  /// The camera must not have started yet. Its recordings get new folders inside `recordings`.
  CameraControls(CameraRun& run, std::size_t index, std::filesystem::path recordings);

  [[nodiscard]] static bool takes_post(std::string_view what);
  Response post(std::string_view what, const Request& request);

  /// Returns the camera's features, and says which of them restart the acquisition.
  [[nodiscard]] Json features();
  /// Returns what the controls add to the camera's entry in /state.
  [[nodiscard]] Json state();

 private:
  Response set_feature(const Json& body);
  Response set_region(const Json& body);
  Response set_display(const Json& body);
  Response set_recording(const Json& body);
  [[nodiscard]] Json recording();

  CameraRun& run_;
  std::size_t index_;
  std::filesystem::path recordings_;
  std::mutex mutex_;  ///< It lets only one restart or one switch of the recording happen at a time.
  FrameLayout layout_;
};

}  // namespace cugrab::app
