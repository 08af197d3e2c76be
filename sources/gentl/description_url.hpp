#pragma once

#include <string>

#include "device_connection.hpp"

namespace cugrab::detail::gentl {

/// Returns the camera's GenICam description, from the first of its URLs that can be read. Throws
/// `CameraError` if none can.
[[nodiscard]] std::string read_description(const DeviceConnection& camera);

}  // namespace cugrab::detail::gentl
