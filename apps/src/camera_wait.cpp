#include "camera_wait.hpp"

#include <fmt/format.h>

#include <utility>

#include "console.hpp"
#include "cugrab/internal/clock.hpp"
#include "interrupt.hpp"

namespace cugrab::app {

Camera open_within(const std::string& name, double seconds) {
  bool has_waited = false;
  Camera camera = wait_for_camera(name, detail::from_seconds(seconds), [&](const Error& error) {
    if (Interrupt::has_come()) throw WaitInterrupted("stopped while waiting for the camera.");
    if (!std::exchange(has_waited, true)) {
      complain(fmt::format("waiting up to {:g} s: {}", seconds, error.what()));
    }
    return true;
  });
  if (has_waited) complain(fmt::format("camera '{}' has appeared.", camera.info().id));
  return camera;
}

}  // namespace cugrab::app
