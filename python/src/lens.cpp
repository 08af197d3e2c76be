#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>

#include "bindings.hpp"
#include "cugrab/internal/lens_reading.hpp"

namespace cugrab::python {
namespace {

using LensSize = std::optional<std::pair<int, int>>;

CalibrationFileOptions lens_options(int rectify, std::optional<bool> is_fisheye,
                                    const LensSize& size) {
  CalibrationFileOptions options{static_cast<Rectify>(rectify)};
  if (is_fisheye) options.model = *is_fisheye ? LensModel::fisheye : LensModel::pinhole;
  if (size) options.size = Size{size->first, size->second};
  return options;
}

nb::dict describe_lens(const Calibration& camera) {
  std::vector<double> terms(camera.distortion.begin(), camera.distortion.end());
  terms.insert(terms.end(), camera.thin_prism.begin(), camera.thin_prism.end());
  terms.insert(terms.end(), camera.tilt.begin(), camera.tilt.end());
  nb::dict fields;
  fields["camera_matrix"] =
      std::array<double, 9>{camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1};
  fields["distortion"] = terms;
  fields["is_fisheye"] = camera.model == LensModel::fisheye;
  if (camera.size) fields["size"] = std::pair(camera.size->width, camera.size->height);
  fields["rotation"] = camera.rectification.value_or(Rectification{}).rotation;
  fields["projection"] = projection_matrix(camera);
  fields["ignored"] = camera.ignored;
  fields["warnings"] = camera.warnings;
  return fields;
}

}  // namespace

void bind_lens(nb::module_& module) {
  module.def(
      "read_calibration",
      [](const std::filesystem::path& path, int rectify, std::optional<bool> is_fisheye,
         const LensSize& size) {
        return describe_lens(read_calibration(path, lens_options(rectify, is_fisheye, size)));
      },
      nb::arg("path"), nb::arg("rectify"), nb::arg("is_fisheye").none(), nb::arg("size").none());
  module.def("interpret_calibration", [](const detail::CalibrationEntries& entries, int rectify) {
    return describe_lens(
        detail::interpret_matrices(entries, {static_cast<Rectify>(rectify)}).settled(std::nullopt));
  });
}

}  // namespace cugrab::python
