#pragma once

#include <string_view>

#include "cugrab/camera.hpp"

namespace cugrab::detail {

/// Throws `InputError` if `set_output` could not set this output. Logs a warning if no line carries
/// it. It changes nothing in the camera.
void check_output(const Camera& camera, std::string_view output);

}  // namespace cugrab::detail
