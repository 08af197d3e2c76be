#include "camera_wait.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "console.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/text.hpp"
#include "interrupt.hpp"

namespace cugrab::app {
namespace {

/// A file that is there and does not open is damaged, and waiting would not mend it.
bool may_yet_appear(const std::string& name) {
  if (!detail::starts_with(name, "file:")) return true;
  const std::string path = name.substr(name.find(':') + 1);
  std::error_code ignored;
  return path != "-" && !std::filesystem::is_regular_file(path, ignored) &&
         !std::filesystem::is_other(path, ignored);
}

}  // namespace

Camera wait_for_camera(const std::string& name, double seconds) {
  const detail::Clock::time_point end = detail::Clock::now() + detail::from_seconds(seconds);
  for (bool has_waited = false;; has_waited = true) {
    const bool may_wait = may_yet_appear(name);
    try {
      Camera camera = Camera::open(name);
      if (has_waited) complain(fmt::format("camera '{}' has appeared.", camera.info().id));
      return camera;
    } catch (const Error& error) {
      if (!may_wait || detail::Clock::now() >= end) throw;
      if (!has_waited) complain(fmt::format("waiting up to {:g} s: {}", seconds, error.what()));
    }
    std::this_thread::sleep_until(std::min(end, detail::from_now(std::chrono::milliseconds(250))));
    if (Interrupt::has_come()) throw WaitInterrupted("stopped while waiting for the camera.");
  }
}

}  // namespace cugrab::app
