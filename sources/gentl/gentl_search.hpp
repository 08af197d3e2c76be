#pragma once

#include <string_view>
#include <vector>

#include "producer.hpp"

namespace cugrab::detail::gentl {

/// Lists the cameras of every producer, in the order of the producers' folders, and gives each an
/// id that no other has. A producer or an interface that fails is logged as a warning.
[[nodiscard]] std::vector<ListedDevice> list_devices();

/// Returns the camera with that id, serial number, model or user-defined name, or the first camera
/// if the name is empty. Throws `InputError` unless exactly one matches.
[[nodiscard]] ListedDevice find_device(std::string_view name);

}  // namespace cugrab::detail::gentl
