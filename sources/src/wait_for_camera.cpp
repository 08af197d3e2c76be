#include <algorithm>
#include <filesystem>
#include <thread>

#include "cugrab/camera.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab {
namespace {

/// A file that is there and does not open is damaged, and waiting would not mend it.
bool may_yet_appear(std::string_view name) {
  if (!detail::starts_with(name, "file:")) return true;
  const std::string_view path = name.substr(name.find(':') + 1);
  std::error_code ignored;
  return path != "-" && !std::filesystem::is_regular_file(path, ignored) &&
         !std::filesystem::is_other(path, ignored);
}

}  // namespace

Camera wait_for_camera(std::string_view name, std::chrono::nanoseconds timeout,
                       const std::function<bool(const Error&)>& keep_going) {
  const detail::Clock::time_point end = detail::from_now(timeout);
  while (true) {
    const bool may_wait = may_yet_appear(name);
    try {
      return Camera::open(name);
    } catch (const Error& error) {
      if (!may_wait || detail::Clock::now() >= end || (keep_going && !keep_going(error))) throw;
    }
    std::this_thread::sleep_until(std::min(end, detail::from_now(std::chrono::milliseconds(250))));
  }
}

}  // namespace cugrab
