#include <map>

#include "bindings.hpp"
#include "cugrab/error.hpp"

namespace cugrab::python {
namespace {

/// Later ones are tried first, so a class comes after its base.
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
          PyErr_SetObject(static_cast<PyObject*>(own), text(error.what()).ptr());
        }
      },
      type.inc_ref().ptr());
  return type;
}

void add_exceptions(nb::module_& module) {
  const nb::object base = add_exception<Error>(module, "Error", nb::borrow(PyExc_Exception),
                                               "The base of cugrab's exceptions.");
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

const Device& device_named(const std::string& name) {
  static auto& devices = *new std::map<std::string, Device>;  // Guarded by the GIL.
  const auto known = devices.find(name);
  if (known != devices.end()) return known->second;
  return devices.emplace(name, without_gil([&] { return Device::open(name); })).first->second;
}

}  // namespace cugrab::python

NB_MODULE(_core, module) {
  using namespace cugrab::python;
  nb::set_leak_warnings(false);  // A daemon thread rightly keeps its camera to the end.
  module.attr("__version__") = CUGRAB_VERSION;
  add_exceptions(module);
  bind_array(module);
  bind_camera(module);
  bind_beads(module);
  bind_pipeline(module);
  bind_recorders(module);
  module.def("device_id", [](const std::string& name) { return device_named(name).info().id; });
}
