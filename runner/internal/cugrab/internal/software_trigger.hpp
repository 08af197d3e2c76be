#pragma once

#include "cugrab/camera.hpp"
#include "cugrab/error.hpp"

namespace cugrab::detail {

[[nodiscard]] inline bool waits_for_software_trigger(const Camera& camera) {
  return camera.has_feature("TriggerMode") && camera.get("TriggerMode") == "On" &&
         camera.get("TriggerSource") == "Software";
}

/// Fires the software trigger, and returns false if the camera is away. Its acquisition reports the
/// loss, and brings the camera back. Throws `InputError` if the camera refuses the trigger, as it
/// may while it is busy with a frame.
[[nodiscard]] inline bool trigger_if_present(Camera& camera) {
  try {
    camera.trigger();
    return true;
  } catch (const CameraError&) {
    return false;
  }
}

}  // namespace cugrab::detail
