#include "cugrab/calibrate.hpp"

#include "acquiring.hpp"
#include "bindings.hpp"

namespace cugrab::python {
namespace {

nb::tuple run_calibration(Camera& camera, int kind,
                          const std::optional<std::filesystem::path>& path, std::uint64_t count,
                          bool one_row, std::optional<double> timeout_s,
                          const nb::callable& on_event) {
  Mailbox events;
  const auto tell_events = [&] {
    for (const CameraEvent& event : events.take()) on_event(text(event.message));
  };
  CalibrateOptions options{count, one_row};
  if (timeout_s) options.timeout = as_duration(*timeout_s);
  options.acquisition.on_event = [&](const CameraEvent& event) { events.add(event); };
  // Ctrl-C raises here, so that nothing is written.
  options.keep_going = [&](std::uint64_t /*frames*/) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    tell_events();
    return true;
  };
  const auto result = without_gil([&] {
    const auto chosen = static_cast<CalibrationKind>(kind);
    return share<CalibrationImage>(path ? calibrate(camera, chosen, *path, options)
                                        : calibrate(camera, chosen, options));
  });
  tell_events();
  return nb::make_tuple(Array{hold(result, result->image)}, result->frame_count, result->level,
                        result->bright_pixels, result->dark_pixels, texts(result->warnings));
}

}  // namespace

void bind_calibrate(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("calibrate", run_calibration, "camera"_a, "kind"_a, "path"_a.none(), "count"_a,
             "one_row"_a, "timeout"_a.none(), "on_event"_a);
}

}  // namespace cugrab::python
