#pragma once

#include <string_view>

#include "cugrab/camera.hpp"

namespace cugrab {

enum class AddressLifetime {
  temporary,   ///< The camera has the address until it restarts.
  persistent,  ///< The camera also stores the address, and starts with it from then on.
};

/// Gives a GigE Vision camera an address such as "192.168.1.20/24", even if the camera is in the
/// wrong subnet. `camera` is an id, a serial number, a model, a user-defined name, a MAC address or
/// the present IP address. If it is empty, it means the only GigE Vision camera.
///
/// Returns the camera as `list_cameras` now lists it, after the camera has answered from its new
/// address. That takes one to six seconds. Throws `InputError`, and changes nothing, if the address
/// is invalid or taken, or if the camera is unknown or in use. Throws `CameraError` if the camera
/// does not take the address.
CameraInfo set_camera_address(std::string_view camera, std::string_view address,
                              AddressLifetime lifetime = AddressLifetime::temporary);

}  // namespace cugrab
