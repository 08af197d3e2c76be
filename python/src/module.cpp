#include <map>

#include "bindings.hpp"
#include "cugrab/error.hpp"
#include "cugrab/version.hpp"

namespace cugrab::python {
namespace {

/// The library names no argument of the Python package, so this adds the argument that helps.
const char* hint_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::recording_exists: return " A Recorder replaces it if you pass overwrite=True.";
    case ErrorCode::settings_not_applied: return "\nTo apply the other lines, pass lenient=True.";
    case ErrorCode::settings_are_xml: return " Call: camera.save('NAME.pfs')";
    case ErrorCode::raw_size_not_set: return " For example: camera.features.Width = 1920";
    case ErrorCode::not_bayer: return " For example: cugrab.from_numpy(pixels, 'BayerRG8')";
    default: return "";
  }
}

void set_python_error(nb::handle type, const Error& error) {
  const nb::object exception = type(text(std::string(error.what()) + hint_for(error.code())));
  exception.attr("code") = text(to_string(error.code()));
  PyErr_SetObject(type.ptr(), exception.ptr());
}

/// nanobind tries the latest translator first, so add each class after its base class.
template <class Exception>
nb::object add_exception(nb::module_& module, const char* name, const nb::object& bases,
                         const char* doc) {
  const std::string full_name = std::string("cugrab.") + name;
  nb::object type =
      nb::steal(PyErr_NewExceptionWithDoc(full_name.c_str(), doc, bases.ptr(), nullptr));
  module.attr(name) = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* own) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Exception& error) {
          set_python_error(static_cast<PyObject*>(own), error);
        }
      },
      type.inc_ref().ptr());
  return type;
}

void add_exceptions(nb::module_& module) {
  const nb::object base =
      add_exception<Error>(module, "Error", nb::borrow(PyExc_Exception),
                           "The base of cugrab's exceptions. Its code names the cause.");
  base.attr("code") = text(to_string(ErrorCode::other));
  add_exception<InputError>(module, "InputError",
                            nb::make_tuple(base, nb::handle(PyExc_ValueError)),
                            "What was asked for cannot be done, and nothing was changed.");
  add_exception<FileError>(module, "FileError", nb::make_tuple(base, nb::handle(PyExc_OSError)),
                           "A file could not be written.");
  add_exception<DeviceError>(module, "DeviceError", base, "CUDA reported a failure.");
  add_exception<CameraError>(module, "CameraError", base, "A camera failed or stopped answering.");
}

}  // namespace

nb::str text(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

nb::list texts(const std::vector<std::string>& sentences) {
  nb::list list;
  for (const std::string& sentence : sentences) list.append(text(sentence));
  return list;
}

const Device& device_named(const std::string& name) {
  struct Opened {
    Device device;
    detail::ProcessMark process{};
  };
  static auto& devices = *new std::map<std::string, Opened>;  // The GIL guards this.
  for (const auto& [other_name, opened] : devices) {
    if (name != "cpu" && opened.device.is_gpu()) opened.process.require_own("the GPU");
  }
  if (const auto known = devices.find(name); known != devices.end()) return known->second.device;
  const Device& device =
      devices.emplace(name, Opened{without_gil([&] { return Device::open(name); })})
          .first->second.device;
  if (!device.is_gpu() && !device.info().reason.empty()) {
    const nb::object log = nb::module_::import_("logging").attr("getLogger")("cugrab");
    log.attr("warning")("using the CPU: %s.", text(device.info().reason));
  }
  return device;
}

}  // namespace cugrab::python

NB_MODULE(_core, module) {
  using namespace cugrab::python;
  nb::set_leak_warnings(false);  // A daemon thread rightly keeps its camera to the end.
  module.attr("__version__") = CUGRAB_VERSION_STRING;
  add_exceptions(module);
  bind_array(module);
  bind_camera(module);
  bind_beads(module);
  bind_calibrate(module);
  bind_feed(module);
  bind_files(module);
  bind_lens(module);
  bind_network(module);
  bind_matcher(module);
  bind_pipeline(module);
  bind_recorders(module);
  bind_recording(module);
  bind_stages(module);
  bind_sync(module);
  bind_video(module);
  module.def("device_id", [](const std::string& name) { return device_named(name).info().id; });
}
