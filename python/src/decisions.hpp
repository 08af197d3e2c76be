#pragma once

#include "bindings.hpp"

namespace cugrab::python {

/// Binds the classes that read a pipeline's results. Call it after binding the pipeline.
void bind_decisions(nb::module_& module);

}  // namespace cugrab::python
