#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array.hpp"
#include "cugrab/camera.hpp"
#include "gil.hpp"

// This module is the private half of the package. The Python files give the package its public
// form.
namespace cugrab::python {

namespace nb = nanobind;

/// Decodes text leniently, because a camera's or a model's bytes need not be UTF-8.
[[nodiscard]] nb::str text(std::string_view bytes);
[[nodiscard]] nb::list texts(const std::vector<std::string>& sentences);

/// Returns the same device for a name each time, because Python may name a device often.
[[nodiscard]] const Device& device_named(const std::string& name);

/// Returns the fields of the package's `CameraInfo`.
[[nodiscard]] nb::tuple camera_fields(const CameraInfo& camera);

void bind_array(nb::module_& module);
void bind_beads(nb::module_& module);
void bind_calibrate(nb::module_& module);
void bind_camera(nb::module_& module);
void bind_feed(nb::module_& module);
void bind_files(nb::module_& module);
void bind_lens(nb::module_& module);
void bind_network(nb::module_& module);
void bind_matcher(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_recorders(nb::module_& module);
void bind_recording(nb::module_& module);
void bind_stages(nb::module_& module);
void bind_sync(nb::module_& module);
void bind_video(nb::module_& module);

}  // namespace cugrab::python
