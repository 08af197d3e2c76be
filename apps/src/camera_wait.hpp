#pragma once

#include <string>

#include "cugrab/camera.hpp"
#include "cugrab/error.hpp"

namespace cugrab::app {

/// Says that a signal has ended the wait for a camera.
class WaitInterrupted : public CameraError {
 public:
  using CameraError::CameraError;
};

/// Tries to open the camera until it opens or the time is up, and then throws the last failure. A
/// camera that another program still holds counts as absent too.
[[nodiscard]] Camera wait_for_camera(const std::string& name, double seconds);

}  // namespace cugrab::app
