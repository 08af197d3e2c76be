#pragma once

#include <functional>
#include <string>
#include <vector>

#include "../camera_run.hpp"

namespace cugrab::app {

/// Changes the features that decide the frames' size and pixel format, which needs a restart of the
/// acquisition. If the camera or the pipeline refuses a change, the camera runs on as before and
/// the call throws. Make one call at a time.
class FrameLayout {
 public:
  /// The camera must not have started yet, because streaming locks the features.
  explicit FrameLayout(CameraRun& run);

  [[nodiscard]] bool needs_restart(const FeatureInfo& feature) const;
  void set(const std::string& name, const std::string& value);
  /// Sets the region of interest that is nearest to `wanted`, which is in the sensor's pixels.
  /// Returns the region that was set.
  Rect set_region(const Rect& wanted);

 private:
  [[nodiscard]] bool has(const std::string& name) const;
  void restart_with(const std::function<void()>& apply);
  void clear_offsets();

  CameraRun& run_;
  std::vector<std::string> names_;  ///< They are in the order in which they can be restored.
};

}  // namespace cugrab::app
