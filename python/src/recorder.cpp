#include "cugrab/recorder.hpp"

#include "acquiring.hpp"
#include "bindings.hpp"

namespace cugrab::python {
namespace {

template <class Kind>
struct OpenRecorder {
  template <class... Arguments>
  OpenRecorder(std::size_t queue_frames, bool overwrite, const Arguments&... arguments)
      : recorder(arguments..., {queue_frames, overwrite, [this](const std::string& message) {
                                  warnings.add({CameraEvent::Kind::warning, message});
                                }}) {}

  Mailbox warnings;
  Kind recorder;
};

template <class Kind>
nb::class_<OpenRecorder<Kind>> bind_kind(nb::module_& module, const char* name) {
  using Self = OpenRecorder<Kind>;
  return nb::class_<Self>(module, name)
      .def("add",
           [](Self& self, const FrameArray& frame) {
             const std::shared_ptr<Frame> whole = frame.whole();
             return without_gil([&] { return self.recorder.add(*whole); });
           })
      .def("counts",
           [](const Self& self) {
             const RecorderCounts counts = self.recorder.counts();
             return nb::make_tuple(counts.recorded, counts.dropped, counts.waiting);
           })
      .def("take_warnings", [](Self& self) {
        nb::list messages;
        for (const CameraEvent& event : self.warnings.take()) messages.append(text(event.message));
        return messages;
      });
}

}  // namespace

void bind_recorders(nb::module_& module) {
  using Path = const std::filesystem::path&;
  using OthersRun = nb::call_guard<WithoutGil>;
  bind_kind<Recorder>(module, "Recorder")
      .def_static(
          "open",
          [](const Camera& camera, Path folder, std::size_t queue_frames, bool overwrite) {
            return share<OpenRecorder<Recorder>>(queue_frames, overwrite, camera, folder);
          },
          OthersRun())
      .def(
          "close", [](OpenRecorder<Recorder>& self) { self.recorder.close(); }, OthersRun());
  bind_kind<RingRecorder>(module, "RingRecorder")
      .def_static(
          "open",
          [](const Camera& camera, double seconds, std::size_t max_bytes,
             std::size_t queue_frames) {
            return share<OpenRecorder<RingRecorder>>(queue_frames, false, camera,
                                                     as_duration(seconds), max_bytes);
          },
          OthersRun())
      .def(
          "save",
          [](OpenRecorder<RingRecorder>& self, Path folder) { return self.recorder.save(folder); },
          OthersRun());
}

}  // namespace cugrab::python
