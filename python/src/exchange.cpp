// These are the protocols through which other libraries see an array.

#include <fmt/format.h>
#include <nanobind/ndarray.h>

#include <array>
#include <cstring>

#include "bindings.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/format_table.hpp"
#include "loan.hpp"

namespace cugrab::python {
namespace {

using namespace nb::literals;
using Code = nb::dlpack::dtype_code;
using DlDevice = std::pair<int, int>;

constexpr DlDevice dl_host{nb::device::cpu::value, 0};

struct Spelling {
  const char* in_numpy;
  const char* in_struct;
  Code in_dlpack;
};

const Spelling& spelling(ElementType type) {
  static constexpr std::array<Spelling, 10> spellings{{{"<f4", "f", Code::Float},
                                                       {"<f2", "e", Code::Float},
                                                       {"<f8", "d", Code::Float},
                                                       {"|i1", "b", Code::Int},
                                                       {"|u1", "B", Code::UInt},
                                                       {"<i2", "h", Code::Int},
                                                       {"<u2", "H", Code::UInt},
                                                       {"<i4", "i", Code::Int},
                                                       {"<i8", "l", Code::Int},
                                                       {"|b1", "?", Code::Bool}}};
  return spellings.at(static_cast<std::size_t>(type));
}

nb::tuple as_tuple(const std::vector<std::int64_t>& values) { return nb::tuple(nb::cast(values)); }

void* host_data(const Contents& contents) {
  void* start = without_gil([&] { return contents.buffer->host(Access::read); });
  return static_cast<std::byte*>(start) + contents.offset;
}

DlDevice dl_device_of(const Array& array) {
  const Device& device = array.hold()->buffer->device();
  return device.is_gpu()
             ? DlDevice{nb::device::cuda::value, detail::Internals::backend(device)->ordinal()}
             : dl_host;
}

nb::capsule keeping(std::shared_ptr<const void> kept) {
  using Kept = std::shared_ptr<const void>;
  return {new Kept(std::move(kept)), [](void* own) noexcept { delete static_cast<Kept*>(own); }};
}

/// The copy has the same strides, in memory of its own on the same device.
Hold copy_of(const Hold& original) {
  const WithoutGil others_run;
  std::size_t bytes = size_of(original->type);
  for (std::size_t axis = 0; axis < original->shape.size(); ++axis) {
    bytes += (original->shape[axis] - 1) * original->strides[axis];
  }
  const Device& device = original->buffer->device();
  const auto buffer = share<Buffer>(device, bytes);
  Stream stream(device);
  auto* from = static_cast<std::byte*>(original->buffer->on(stream, Access::read));
  detail::Internals::backend(device)->copy_rows(detail::Internals::state(stream)->handle.get(),
                                                {from + original->offset, bytes},
                                                {buffer->on(stream, Access::write), bytes});
  stream.synchronize();
  return std::make_shared<Contents>(Contents{buffer, &detail::Internals::state(*buffer), 0,
                                             original->type, original->shape, original->strides});
}

nb::object to_dlpack(const Array& array, std::optional<std::intptr_t> stream,
                     nb::handle max_version, std::optional<DlDevice> wanted,
                     std::optional<bool> copy) {
  const Hold hold = copy == true ? copy_of(array.hold()) : array.hold();
  const DlDevice device = wanted.value_or(dl_device_of(array));
  if (device != dl_host && device != dl_device_of(array)) {
    throw nb::buffer_error("the array is on another device.");
  }
  if (stream.value_or(0) < GpuLoan::unordered) throw nb::value_error("that is no stream's number.");
  const auto bytes = static_cast<std::int64_t>(size_of(hold->type));
  const std::vector<std::size_t> shape(hold->shape.begin(), hold->shape.end());
  std::vector<std::int64_t> strides = hold->strides;
  for (std::int64_t& stride : strides) {
    if (stride % bytes != 0) throw nb::buffer_error("the rows start between samples. Use copy().");
    stride /= bytes;
  }

  std::shared_ptr<const void> kept = hold;
  void* data = nullptr;
  if (device == dl_host) {
    data = host_data(*hold);
  } else {
    const std::intptr_t number = stream.value_or(0) == 0 ? GpuLoan::legacy_default : *stream;
    const auto loan = without_gil([&] { return share<GpuLoan>(hold, number); });
    data = loan->data();
    kept = loan;
  }
  const nb::dlpack::dtype type{static_cast<std::uint8_t>(spelling(hold->type).in_dlpack),
                               static_cast<std::uint8_t>(8 * bytes), 1};
  nb::ndarray<nb::array_api> lent(data, shape.size(), shape.data(), keeping(std::move(kept)),
                                  strides.data(), type, device.first, device.second);
  return lent.cast(nb::rv_policy::reference).attr("__dlpack__")("max_version"_a = max_version);
}

/// PyTorch ignores this protocol's stream, and refuses its read-only flag. This function therefore
/// waits for the array instead of naming a stream.
nb::dict cuda_array_interface(Array& array) {
  const Hold hold = array.hold();
  if (!hold->buffer->device().is_gpu()) throw nb::attribute_error("the array is not on a GPU.");
  const auto loan = without_gil([&] { return share<GpuLoan>(hold, GpuLoan::unordered); });
  array.lent = loan;
  nb::dict interface;
  interface["version"] = 3;
  interface["shape"] = as_tuple(hold->shape);
  interface["strides"] = as_tuple(hold->strides);
  interface["typestr"] = spelling(hold->type).in_numpy;
  interface["data"] = nb::make_tuple(reinterpret_cast<std::uintptr_t>(loan->data()), false);
  interface["stream"] = nb::none();
  return interface;
}

struct HostLoan {
  Hold hold;
  std::vector<Py_ssize_t> shape;
  std::vector<Py_ssize_t> strides;
};

void fill_buffer(const Hold& hold, Py_buffer& view, int flags) {
  auto loan = std::make_unique<HostLoan>(HostLoan{hold,
                                                  {hold->shape.begin(), hold->shape.end()},
                                                  {hold->strides.begin(), hold->strides.end()}});
  view = {};
  view.buf = host_data(*hold);
  view.itemsize = static_cast<Py_ssize_t>(size_of(hold->type));
  view.len = static_cast<Py_ssize_t>(ArraySpec{"", hold->shape, hold->type}.size_bytes());
  view.ndim = static_cast<int>(hold->shape.size());
  view.shape = loan->shape.data();
  view.strides = loan->strides.data();
  const auto asks = [&](int request) { return (flags & request) == request; };
  const bool needs_dense =
      !asks(PyBUF_STRIDES) || asks(PyBUF_C_CONTIGUOUS) || asks(PyBUF_ANY_CONTIGUOUS);
  if ((needs_dense && PyBuffer_IsContiguous(&view, 'C') == 0) ||
      (asks(PyBUF_F_CONTIGUOUS) && PyBuffer_IsContiguous(&view, 'F') == 0)) {
    throw InputError("the rows are padded, or not in that order. Use numpy.ascontiguousarray.");
  }
  if (!asks(PyBUF_STRIDES)) view.strides = nullptr;
  if (!asks(PyBUF_ND)) view.shape = nullptr;
  if (!asks(PyBUF_ND)) view.ndim = 1;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): Python only reads it.
  if (asks(PyBUF_FORMAT)) view.format = const_cast<char*>(spelling(hold->type).in_struct);
  view.internal = loan.release();
}

int get_buffer(PyObject* self, Py_buffer* view, int flags) {
  try {
    if (!nb::inst_ready(self)) throw InputError("arrays come from cameras and pipelines.");
    fill_buffer(nb::inst_ptr<Array>(self)->hold(), *view, flags);
    view->obj = nb::borrow(self).release().ptr();
    return 0;
  } catch (const std::exception& error) {
    view->obj = nullptr;
    PyErr_SetString(PyExc_BufferError, error.what());
    return -1;
  }
}

void release_buffer(PyObject* /*self*/, Py_buffer* view) {
  delete static_cast<HostLoan*>(view->internal);
}

nb::object to_numpy(nb::handle self) {
  const nb::object view = nb::steal(PyMemoryView_FromObject(self.ptr()));
  if (!view.is_valid()) throw nb::python_error();
  return nb::module_::import_("numpy").attr("asarray")(view);
}

Array make_image(const std::string& device, int width, int height, const std::string& format) {
  const auto image =
      share<Image>(device_named(device), Size{width, height}, parse_pixel_format(format));
  static_cast<void>(image->host(Access::write));
  return {hold(image, *image)};
}

}  // namespace

void bind_array(nb::module_& module) {
  static const std::array<PyType_Slot, 3> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)},
       {Py_bf_releasebuffer, reinterpret_cast<void*>(release_buffer)},
       {0, nullptr}}};
  nb::class_<Array>(
      module, "Array", nb::type_slots(slots.data()),
      "An image, a tensor or a model's output, which other libraries read with no copy.\n\n"
      "Pass it to torch.from_dlpack, cupy.from_dlpack or numpy.asarray. What they return keeps\n"
      "the memory for as long as it lives, and until the GPU work queued by then has run.")
      .def_prop_ro("shape", [](const Array& a) { return as_tuple(a.hold()->shape); })
      .def_prop_ro(
          "dtype",
          [](const Array& a) {
            return nb::module_::import_("numpy").attr("dtype")(spelling(a.hold()->type).in_numpy);
          })
      .def_prop_ro(
          "device", [](const Array& a) { return a.hold()->buffer->device().info().id; },
          "'cpu' or 'cuda:N'.")
      .def_prop_ro(
          "format",
          [](const Array& a) {
            const Hold hold = a.hold();
            return hold->image ? std::optional(to_string(hold->image->format)) : std::nullopt;
          },
          "An image's pixel format, such as 'BayerRG8'; otherwise None.")
      .def_prop_ro("width", [](const Array& a) { return a.hold()->layout().size.width; })
      .def_prop_ro("height", [](const Array& a) { return a.hold()->layout().size.height; })
      .def("numpy", to_numpy, "The CPU's view, once the work that writes it has run.")
      .def(
          "release", [](Array& a) { a.held.reset(); },
          "Lets go of the memory now. Tensors and views that were taken from it keep it.")
      .def("__enter__", [](nb::object self) { return self; })
      .def("__exit__", [](Array& a, const nb::args& /*exception*/) { a.held.reset(); })
      // NumPy tries this only when it gets no buffer, and would otherwise hide the reason.
      .def("__array__", [](nb::handle self, const nb::args& /*dtype*/,
                           const nb::kwargs& /*copy*/) { return to_numpy(self); })
      .def("__dlpack__", to_dlpack, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__", dl_device_of)
      .def_prop_ro("__cuda_array_interface__", cuda_array_interface)
      .def(
          "_repr_png_",
          [](nb::handle self) {
            return nb::module_::import_("cugrab._notebook").attr("as_png")(self);
          },
          "Returns the picture that a notebook shows, or None if the array is not an image.")
      .def("__repr__", [](const Array& a) {
        return a.held ? fmt::format("<cugrab.Array {}>", describe(*a.held))
                      : std::string("<cugrab.Array, empty>");
      });

  module.def("make_image", make_image);
}

}  // namespace cugrab::python
