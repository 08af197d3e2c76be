#pragma once

#include <string_view>

#include "cugrab/camera.hpp"

namespace cugrab {

/// Turns one of a camera's software-controlled outputs on or off, and waits for the camera's
/// answer. `output` is a value of UserOutputSelector, such as "UserOutput1", or on Allied Vision's
/// GigE cameras a value of SyncOutSelector, such as "SyncOut1". The output reaches a wire only if a
/// line has it as its source.
///
/// It is safe from any thread, and leaves the selector as it was. The value is not restored if the
/// camera restarts. Throws `InputError`, with the choices, if the camera has no such output.
void set_output(Camera& camera, std::string_view output, bool is_on);

}  // namespace cugrab
