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

/// Carries out `--wait`, and logs why the first try has failed.
[[nodiscard]] Camera open_within(const std::string& name, double seconds);

}  // namespace cugrab::app
