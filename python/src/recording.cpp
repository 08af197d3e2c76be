#include "cugrab/recording.hpp"

#include "acquiring.hpp"
#include "bindings.hpp"

namespace cugrab::python {
namespace {

struct OpenRecording {
  OpenRecording(const std::filesystem::path& folder, const Device& device)
      : frames(folder, device), is_on_gpu(device.is_gpu()) {}

  Recording frames;
  bool is_on_gpu;
  detail::ProcessMark process{};
};

FrameArray recorded_frame(const OpenRecording& recording, std::size_t index) {
  if (recording.is_on_gpu) recording.process.require_own("this recording's GPU");
  return adopt_frame(without_gil([&] { return recording.frames.frame(index); }));
}

}  // namespace

void bind_recording(nb::module_& module) {
  nb::class_<OpenRecording>(module, "Recording")
      .def_static("open",
                  [](const std::filesystem::path& folder, const std::string& device) {
                    const Device& chosen = device_named(device);
                    return without_gil([&] { return share<OpenRecording>(folder, chosen); });
                  })
      .def("size", [](const OpenRecording& r) { return r.frames.size(); })
      .def("warnings", [](const OpenRecording& r) { return texts(r.frames.warnings()); })
      .def("describe",
           [](const OpenRecording& r, std::size_t index) {
             const std::optional<ImageSpec> spec = r.frames.spec(index);
             return spec ? to_string(*spec) : "chunks alone";
           })
      .def("frame", recorded_frame);
}

}  // namespace cugrab::python
