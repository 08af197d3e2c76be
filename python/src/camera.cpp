#include <fmt/format.h>
#include <nanobind/stl/variant.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/camera_output.hpp"
#include "cugrab/internal/band_reader.hpp"

namespace cugrab::python {
namespace {

using namespace nb::literals;
using Seconds = std::chrono::duration<double>;
using OthersRun = nb::call_guard<WithoutGil>;

Hold hold_part(const std::shared_ptr<Frame>& frame, std::size_t index, Memory memory) {
  const Lease part = frame->part(index);
  return hold_image(frame, detail::Internals::buffer(part), detail::Internals::layout(part),
                    memory);
}

std::shared_ptr<Camera> open_camera(const std::string& name, double wait_s,
                                    const nb::callable& on_absent) {
  const auto keep_going = [&](const Error& error) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    on_absent(text(error.what()));
    return true;
  };
  return without_gil(
      [&] { return share<Camera>(wait_for_camera(name, as_duration(wait_s), keep_going)); });
}

Acquiring start(Camera& camera, const std::string& device, const std::string& memory,
                std::size_t buffers, std::optional<std::uint64_t> count,
                std::optional<double> seconds, bool latest, bool reconnect, int receiver,
                bool start_later) {
  const Device& chosen = device_named(device);
  const WithoutGil others_run;
  Acquiring acquiring{nullptr, std::make_shared<Mailbox>(), parse_memory(memory)};
  AcquisitionOptions options{Release::deferred, latest ? Queue::latest : Queue::ordered};
  options.reconnect = reconnect;
  options.start_later = start_later;
  options.receiver = static_cast<ReceiverKind>(receiver);
  options.on_event = [events = acquiring.events](const CameraEvent& event) { events->add(event); };
  FlowSetPool pool(chosen, camera.flow_set_info(), buffers, acquiring.memory);
  acquiring.lent.resize(buffers);
  acquiring.video_clock = detail::VideoClock(camera);
  const Until until{count, seconds ? std::optional(as_duration(*seconds)) : std::nullopt};
  acquiring.acquisition = share<Acquisition>(camera, pool, until, options);
  return acquiring;
}

std::optional<FrameArray> wait_for(Acquiring& acquiring, double seconds) {
  const std::shared_ptr<Acquisition> acquisition = acquiring.acquisition;
  if (!acquisition) throw nb::stop_iteration();
  const std::shared_ptr<EarlyStarter> pipeline = acquiring.first_pipeline->lock();
  WaitResult result = without_gil([&] {
    if (!pipeline) return acquisition->wait_for(as_duration(seconds));
    return detail::wait_reading_bands(*acquisition, detail::from_now(as_duration(seconds)),
                                      [&](const auto& band) { pipeline->start_on_band(band); });
  });
  if (result.status == WaitStatus::end) throw nb::stop_iteration();
  if (result.status == WaitStatus::timeout) return std::nullopt;
  return lend(acquiring, std::move(result.frame));
}

nb::list take_events(const Acquiring& acquiring) {
  constexpr std::array kinds{"disconnected", "reconnected", "starved", "incomplete", "warning"};
  nb::list list;
  if (acquiring.process.is_inherited()) return list;
  for (const CameraEvent& event : acquiring.events->take()) {
    list.append(
        nb::make_tuple(kinds.at(static_cast<std::size_t>(event.kind)), text(event.message)));
  }
  return list;
}

void close(Acquiring& acquiring) {
  const std::shared_ptr<Acquisition> acquisition = acquiring.acquisition;
  if (!acquisition || acquiring.process.is_inherited()) return;
  acquisition->stop();
  acquiring.final_counts = acquisition->counts();
  acquiring.final_gaps = acquisition->uncounted_gaps();
  acquiring.final_receiver = acquisition->receiver();
  acquiring.final_capture_method = acquisition->capture_method();
  acquiring.final_packets = acquisition->packet_counts();
  acquiring.acquisition.reset();
}

nb::tuple counts(const Acquiring& acquiring) {
  const FrameCounts s =
      acquiring.acquisition ? acquiring.acquisition->counts() : acquiring.final_counts;
  return nb::make_tuple(s.sent, s.delivered, s.lost, s.incomplete, s.skipped, s.waiting,
                        s.reconnects);
}

nb::tuple packet_counts(const Acquiring& acquiring) {
  const PacketCounts p =
      acquiring.acquisition ? acquiring.acquisition->packet_counts() : acquiring.final_packets;
  return nb::make_tuple(p.received, p.resent, p.missing, p.overflowed, p.rejected, p.unused);
}

std::optional<std::string> receiver_name(const Acquiring& acquiring) {
  const std::optional<ReceiverKind> kind =
      acquiring.acquisition ? acquiring.acquisition->receiver() : acquiring.final_receiver;
  return kind ? std::optional(std::string(to_string(*kind))) : std::nullopt;
}

std::optional<std::string> capture_method_name(const Acquiring& acquiring) {
  const std::optional<CaptureMethod> method = acquiring.acquisition
                                                  ? acquiring.acquisition->capture_method()
                                                  : acquiring.final_capture_method;
  return method ? std::optional(std::string(to_string(*method))) : std::nullopt;
}

nb::object as_object(const FeatureValue& value) {
  const auto* bytes = std::get_if<std::string>(&value);
  return bytes != nullptr ? text(*bytes) : nb::cast(value);
}

nb::tuple as_tuple(const CameraInfo& c) {
  return nb::make_tuple(text(c.id), text(c.vendor), text(c.model), text(c.serial), c.transport,
                        c.address, c.link_speed_mbps, text(c.problem));
}

nb::tuple as_tuple(const FeatureInfo& f) {
  return nb::make_tuple(text(f.name), std::string(to_string(f.type)), as_object(f.value),
                        as_object(f.minimum), as_object(f.maximum), as_object(f.step), text(f.unit),
                        f.choices, f.available, f.writable, text(f.description));
}

template <class Items>
nb::list as_tuples(const Items& items) {
  nb::list list;
  for (const auto& item : items) list.append(as_tuple(item));
  return list;
}

void bind_frame(nb::module_& module) {
  nb::class_<FrameArray, Array>(
      module, "Frame",
      "An image in the buffer that the camera wrote it to.\n\n"
      "The camera gets the buffer back when the frame and all that was taken from it are gone.")
      .def_prop_ro(
          "id", [](const FrameArray& f) { return f.info.id; },
          "The camera's own number for the frame, which wraps around.")
      .def_prop_ro(
          "sequence", [](const FrameArray& f) { return f.info.sequence; },
          "Counts from 0 every frame that the camera sent, delivered or not.")
      .def_prop_ro(
          "connection", [](const FrameArray& f) { return f.info.connection; },
          "How often the camera had reconnected before this frame.")
      .def_prop_ro(
          "camera_time_ns", [](const FrameArray& f) { return f.info.camera_time.count(); },
          "The frame's timestamp by the camera's own clock.")
      .def_prop_ro(
          "arrival",
          [](const FrameArray& f) { return Seconds(f.info.arrival.time_since_epoch()).count(); },
          "When the frame was complete, as time.monotonic() counts.")
      .def_prop_ro(
          "parts",
          [](const FrameArray& f) {
            const auto frame = f.whole();
            std::vector<Array> parts(frame->part_count());
            for (std::size_t i = 0; i < parts.size(); ++i) {
              parts[i].held = hold_part(frame, i, f.memory);
            }
            return parts;
          },
          "The frame's images. The frame itself shows the first image.")
      .def(
          "chunk",
          [](const FrameArray& f, const std::string& name) {
            return as_object(f.whole()->chunk<FeatureValue>(name));
          },
          "name"_a, "Returns a value that the camera sent with the frame, such as 'ExposureTime'.")
      .def(
          "chunk_time_ns",
          [](const FrameArray& f, const std::string& name) {
            return f.whole()->chunk_time(name).count();
          },
          "name"_a = "Timestamp",
          "Returns a chunk that counts ticks of the camera's clock, in nanoseconds.")
      .def(
          "copy",
          [](const FrameArray& f) {
            if (f.held) static_cast<void>(f.hold());  // A forked child may not touch the GPU.
            const auto frame = f.whole();
            return adopt_frame(without_gil([&] { return frame->copy(); }), f.video_clock);
          },
          "Returns a copy with its id, times, parts and chunks, which keeps no camera's buffer.")
      .def("__repr__",
           [](const FrameArray& f) {
             if (!f.frame) return std::string("<cugrab.Frame, empty>");
             return fmt::format("<cugrab.Frame {}, id {}>",
                                f.held ? describe(*f.held) : "of chunks alone", f.info.id);
           })
      .def("release", &FrameArray::release,
           "Lets go of the buffer now. Tensors and views that were taken from it keep it.")
      .def("__exit__", [](FrameArray& f, const nb::args& /*exception*/) { f.release(); });
}

}  // namespace

nb::tuple camera_fields(const CameraInfo& camera) { return as_tuple(camera); }

FrameArray lend(Acquiring& acquiring, Frame taken) {
  const auto frame = share<Frame>(std::move(taken));
  acquiring.lent[frame->info().flow_set] = frame;
  const Hold first = frame->part_count() > 0 ? hold_part(frame, 0, acquiring.memory) : nullptr;
  *acquiring.first_pipeline = {};
  return FrameArray{{first},
                    frame->info(),
                    acquiring.memory,
                    frame,
                    acquiring.first_pipeline,
                    acquiring.video_clock};
}

FrameArray adopt_frame(Frame owned, const detail::VideoClock& video_clock) {
  const auto frame = share<Frame>(std::move(owned));
  const Hold first = frame->part_count() > 0 ? hold_part(frame, 0, Memory::automatic) : nullptr;
  return FrameArray{{first},
                    frame->info(),
                    Memory::automatic,
                    frame,
                    std::make_shared<std::weak_ptr<EarlyStarter>>(),
                    video_clock};
}

void bind_camera(nb::module_& module) {
  bind_frame(module);
  nb::class_<Acquiring>(module, "Acquisition")
      .def("wait_for", wait_for)
      .def("take_events", take_events)
      .def("counts", counts)
      .def("packet_counts", packet_counts)
      .def("receiver", receiver_name)
      .def("capture_method", capture_method_name)
      .def("uncounted_gaps",
           [](const Acquiring& a) {
             return a.acquisition ? a.acquisition->uncounted_gaps() : a.final_gaps;
           })
      .def("holds_every_buffer",
           [](const Acquiring& a) {
             return std::none_of(a.lent.begin(), a.lent.end(),
                                 std::mem_fn(&std::weak_ptr<Frame>::expired));
           })
      .def("is_closed", [](const Acquiring& a) { return !a.acquisition; })
      .def("close", close);

  using Name = const std::string&;
  nb::class_<Camera>(module, "Camera")
      .def_static("open", open_camera)
      .def("info", [](const Camera& camera) { return as_tuple(camera.info()); })
      .def("is_live", &Camera::is_live)
      .def(
          "has_feature", [](const Camera& c, Name name) { return c.has_feature(name); },
          OthersRun())
      .def("get",
           [](const Camera& c, Name name) {
             return as_object(without_gil([&] { return c.get<FeatureValue>(name); }));
           })
      .def("feature",
           [](const Camera& c, Name name) {
             return as_tuple(without_gil([&] { return c.feature(name); }));
           })
      .def("features",
           [](const Camera& c) { return as_tuples(without_gil([&] { return c.features(); })); })
      .def(
          "set", [](Camera& c, Name name, Name value) { c.set(name, value); }, OthersRun())
      .def(
          "set_real", [](Camera& c, Name name, double value) { c.set(name, value); }, OthersRun())
      .def(
          "execute", [](Camera& c, Name name) { c.execute(name); }, OthersRun())
      .def(
          "set_trigger", [](Camera& c, Name source) { c.set_trigger(source); }, OthersRun())
      .def(
          "set_output", [](Camera& c, Name name, bool is_on) { set_output(c, name, is_on); },
          OthersRun())
      .def("is_triggered", &Camera::is_triggered, OthersRun())
      .def("load",
           [](Camera& c, const std::filesystem::path& path, bool lenient) {
             const Loading loading = lenient ? Loading::lenient : Loading::strict;
             nb::list problems;
             for (const SettingProblem& p : without_gil([&] { return c.load(path, loading); })) {
               problems.append(nb::make_tuple(p.line, text(p.feature), text(p.reason)));
             }
             return problems;
           })
      .def(
          "save", [](const Camera& c, const std::filesystem::path& path) { c.save(path); },
          OthersRun())
      .def("start", start, "device"_a, "memory"_a, "buffers"_a, "count"_a.none(),
           "seconds"_a.none(), "latest"_a, "reconnect"_a, "receiver"_a, "start_later"_a);

  module.def("list_cameras", [](const std::string& transport) {
    return as_tuples(without_gil([&] { return list_cameras(transport); }));
  });
  module.def("reset_camera",
             [](const std::string& name) { without_gil([&] { reset_camera(name); }); });
}

}  // namespace cugrab::python
