#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "cugrab/camera.hpp"
#include "cugrab/runner_options.hpp"

namespace cugrab::app {

[[nodiscard]] std::size_t camera_count(const CameraOptions& options);

/// Returns the values of an option that apply to this camera, without their "N:". Throws
/// `InputError` if a value names a camera that was not given.
[[nodiscard]] std::vector<std::string> values_for(const std::vector<std::string>& values,
                                                  std::size_t camera, std::size_t count);

/// Opens a camera within --wait, and applies --load, --set and --trigger in that order.
[[nodiscard]] Camera open_camera(const CameraOptions& options, std::size_t index);

/// Tells whether this camera's last `--trigger` is Action, for which cugrab sends the commands.
[[nodiscard]] bool wants_actions(const CameraOptions& options, std::size_t camera);

/// Returns the time between two triggers that cugrab fires.
[[nodiscard]] std::chrono::nanoseconds trigger_period(const GrabOptions& options);

/// Returns the limits at which the run ends by itself.
[[nodiscard]] Until until(const GrabOptions& options);

/// Splits NAME=VALUE, and throws `InputError` for any other text.
[[nodiscard]] std::pair<std::string_view, std::string_view> split_setting(std::string_view setting);

/// Applies NAME=VALUE, and returns NAME.
std::string assign(Camera& camera, std::string_view setting);

/// Returns the folder that `--record` gives this camera.
[[nodiscard]] std::filesystem::path recording_folder(const GrabOptions& options,
                                                     std::size_t camera);

/// Returns nothing without `--record`. Throws `InputError` if the folder cannot take a recording,
/// or if any of the cameras plays it.
[[nodiscard]] std::optional<RecordingOptions> recording_options(const GrabOptions& options,
                                                                std::size_t camera);

}  // namespace cugrab::app
