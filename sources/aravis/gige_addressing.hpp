#pragma once

#include "gige_discovery.hpp"

// These functions send the commands that change a camera's address, which Aravis 0.8 lacks in part.
namespace cugrab::detail {

struct AddressSetting {
  Address address = 0;
  Address netmask = 0;
  Address gateway = 0;
};

/// Broadcasts FORCEIP, and returns the camera once discovery finds it at the address. Throws
/// `CameraError` if the camera refuses, or has not moved after five seconds.
[[nodiscard]] GigeCamera force_address(const GigeCamera& camera, const AddressSetting& setting);

/// Writes the address with which a camera starts, and reads it back. The camera must have a `host`.
/// Throws `CameraError` if the camera does not keep the address.
void store_address(const GigeCamera& camera, const AddressSetting& setting);

}  // namespace cugrab::detail
