#pragma once

#include <vector>

#include "bindings.hpp"
#include "cugrab/objects.hpp"

namespace cugrab::python {

/// Returns the arguments of Python's `Box` for each object.
[[nodiscard]] nb::list box_arguments(const std::vector<DetectedObject>& objects);

void bind_boxes(nb::module_& module);

}  // namespace cugrab::python
