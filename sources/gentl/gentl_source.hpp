#pragma once

#include <string_view>
#include <vector>

#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

/// Lists the cameras of the GenTL producers. A producer that fails is logged as a warning.
[[nodiscard]] std::vector<CameraInfo> list_gentl_cameras();

/// Opens a producer's camera by the name that follows "gentl:". Throws `InputError` if there is no
/// such camera, or if it is in use.
[[nodiscard]] OpenedSource open_gentl(std::string_view name);

}  // namespace cugrab::detail
