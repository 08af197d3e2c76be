#include "camera_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "console.hpp"

namespace cugrab::app {

std::size_t camera_count(const CameraOptions& options) {
  constexpr std::size_t max_cameras = 64;
  if (options.names.size() <= max_cameras) return std::max<std::size_t>(options.names.size(), 1);
  throw InputError(
      fmt::format("one run takes at most {} cameras, not {}.", max_cameras, options.names.size()));
}

std::vector<std::string> values_for(const std::vector<std::string>& values, std::size_t camera,
                                    std::size_t count) {
  std::vector<std::string> own;
  for (const std::string& value : values) {
    std::size_t addressee = count;
    const char* after = std::from_chars(value.data(), value.data() + value.size(), addressee).ptr;
    if (after == value.data() || *after != ':') {
      own.push_back(value);
    } else if (addressee >= count) {
      throw InputError(fmt::format(
          "'{}' is for a camera that was not named: -c counts from 0 to {}.", value, count - 1));
    } else if (addressee == camera) {
      own.emplace_back(after + 1);
    }
  }
  return own;
}

Camera open_camera(const CameraOptions& options, std::size_t index) {
  const auto own = [&](const auto& values) {
    return values_for(values, index, camera_count(options));
  };
  Camera camera = Camera::open(options.names.empty() ? "" : options.names[index]);
  for (const std::string& file : own(options.files)) {
    for (const SettingProblem& problem :
         camera.load(file, options.lenient ? Loading::lenient : Loading::strict)) {
      complain(fmt::format("warning: '{}' line {}: {}", file, problem.line, problem.reason));
    }
  }
  for (const std::string& setting : own(options.settings)) assign(camera, setting);
  for (const std::string& source : own(options.triggers)) camera.set_trigger(source);
  return camera;
}

Until until(const GrabOptions& options) {
  // With --match, -n counts sets.
  Until limits{options.match ? std::nullopt : options.frames, std::nullopt};
  if (options.seconds) {
    limits.duration = std::chrono::ceil<std::chrono::nanoseconds>(
        std::chrono::duration<double>(*options.seconds));
  }
  // With a limit, files loop.
  if (options.view && !limits.duration) limits.duration = std::chrono::nanoseconds::max();
  return limits;
}

std::string assign(Camera& camera, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(fmt::format("--set takes NAME=VALUE, such as Width=640, not '{}'.", setting));
  }
  camera.set(setting.substr(0, equals), setting.substr(equals + 1));
  return std::string(setting.substr(0, equals));
}

bool plays(std::string_view camera, const std::filesystem::path& path) {
  constexpr std::string_view prefix = "file:";
  std::error_code ignored;
  return camera.substr(0, prefix.size()) == prefix &&
         std::filesystem::equivalent(camera.substr(prefix.size()), path, ignored);
}

}  // namespace cugrab::app
