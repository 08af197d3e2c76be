#include <utility>

#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/internal/owned_frame.hpp"
#include "cugrab/internal/recording_reader.hpp"
#include "genicam_chunk_decoder.hpp"

namespace cugrab::python {
namespace {

struct OpenRecording {
  OpenRecording(const std::filesystem::path& folder, Device for_device)
      : reader(folder), device(std::move(for_device)) {
    if (reader.description().empty()) return;
    // The recorded camera's registers are gone, so a chunk's formula cannot read them.
    chunk_decoder = detail::make_genicam_chunk_decoder(
        reader.description(), [](std::uint64_t, std::size_t, void*) { return false; });
  }

  detail::RecordingReader reader;
  Device device;
  std::shared_ptr<detail::ChunkDecoder> chunk_decoder;
  detail::ProcessMark process{};
};

FrameArray recorded_frame(const OpenRecording& recording, std::size_t index) {
  if (recording.device.is_gpu()) recording.process.require_own("this recording's GPU");
  return adopt_frame(without_gil([&] {
    return detail::read_frame(recording.reader, index, recording.device, recording.chunk_decoder);
  }));
}

/// Returns a frame's size and format as text, and reads no pixels.
std::string describe_recorded_frame(const OpenRecording& recording, std::size_t index) {
  if (index >= recording.reader.size()) throw nb::index_error();
  const detail::FrameRecord record = recording.reader.record(index);
  const detail::Layout& first = record.parts[0].layout;
  return record.part_count > 0 ? to_string(ImageSpec{first.size, first.format}) : "chunks alone";
}

}  // namespace

void bind_recording(nb::module_& module) {
  nb::class_<OpenRecording>(module, "Recording")
      .def_static("open",
                  [](const std::filesystem::path& folder, const std::string& device) {
                    const Device& chosen = device_named(device);
                    return without_gil([&] { return share<OpenRecording>(folder, chosen); });
                  })
      .def_static("exists", detail::is_recording)
      .def("size", [](const OpenRecording& r) { return r.reader.size(); })
      .def("flaws",
           [](const OpenRecording& r) {
             nb::list flaws;
             for (const std::string& flaw : r.reader.flaws()) flaws.append(text(flaw));
             return flaws;
           })
      .def("describe", describe_recorded_frame)
      .def("frame", recorded_frame);
}

}  // namespace cugrab::python
