#pragma once

#include <chrono>

#include "cugrab/camera.hpp"
#include "cugrab/image.hpp"

namespace cugrab {

/// Starts the camera, takes one frame, and stops the camera again. The result is a Mono or RGB
/// picture on the CPU device, at the frame's bit depth: packed samples are unpacked, and a Bayer
/// mosaic is demosaiced. A camera that waits for the software trigger is triggered.
///
/// The call blocks. Throws `CameraError` if no frame comes within `timeout`.
[[nodiscard]] Image snap_picture(Camera& camera,
                                 std::chrono::nanoseconds timeout = std::chrono::seconds(10));

}  // namespace cugrab
