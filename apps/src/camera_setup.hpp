#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"
#include "cugrab/camera.hpp"

namespace cugrab::app {

[[nodiscard]] std::size_t camera_count(const CameraOptions& options);

/// Those of an option's values that are for this camera, without their "N:". Throws `InputError` if
/// one names a camera that is not there.
[[nodiscard]] std::vector<std::string> values_for(const std::vector<std::string>& values,
                                                  std::size_t camera, std::size_t count);

/// Opens a camera, and applies --load, --set and --trigger in that order.
[[nodiscard]] Camera open_camera(const CameraOptions& options, std::size_t index);

/// When each acquisition ends by itself.
[[nodiscard]] Until until(const GrabOptions& options);

/// Applies NAME=VALUE, and returns NAME.
std::string assign(Camera& camera, std::string_view setting);

/// Whether the camera of that name reads its frames from `path`.
[[nodiscard]] bool plays(std::string_view camera, const std::filesystem::path& path);

}  // namespace cugrab::app
