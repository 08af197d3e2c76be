#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array.hpp"
#include "gil.hpp"

// The private half of the package. The Python files beside it give it its public form.
namespace cugrab::python {

namespace nb = nanobind;

/// A camera's or a model's bytes need not be UTF-8.
[[nodiscard]] nb::str text(std::string_view bytes);

/// Python may name a device often, and gets the same one each time.
[[nodiscard]] const Device& device_named(const std::string& name);

void bind_array(nb::module_& module);
void bind_beads(nb::module_& module);
void bind_camera(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_recorders(nb::module_& module);

}  // namespace cugrab::python
