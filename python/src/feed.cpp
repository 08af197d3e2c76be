#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/frame_feed.hpp"

namespace cugrab::python {
namespace {

struct Feeding {
  ImageSpec spec;
  std::shared_ptr<FrameFeed> feed;
};

Feeding open_feed(int width, int height, const std::string& format, bool loses, double timeout_s,
                  const std::string& name) {
  const ImageSpec spec{{width, height}, parse_pixel_format(format)};
  const FeedOptions options{loses ? WhenFull::lose : WhenFull::wait, as_duration(timeout_s), name};
  return {spec, without_gil([&] { return share<FrameFeed>(spec, options); })};
}

/// The caller keeps the array at `address` alive, and has checked that it holds a frame. DLPack is
/// no way to pass the array, because it cannot state a pitch that is no whole number of samples.
bool push_to_feed(const Feeding& feeding, std::uintptr_t address, std::size_t pitch,
                  std::optional<std::uint64_t> id, std::optional<std::int64_t> time_ns) {
  const auto [size, format] = feeding.spec;
  const ImageView image(reinterpret_cast<void*>(address), size, format, pitch);
  return feeding.feed->push(
      image, id, time_ns ? std::optional(std::chrono::nanoseconds(*time_ns)) : std::nullopt);
}

}  // namespace

void bind_feed(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Feeding>(module, "FrameFeed")
      .def_static("open", open_feed)
      .def("camera", [](const Feeding& f) { return share<Camera>(f.feed->camera()); })
      .def("push", push_to_feed, "address"_a, "pitch"_a, "id"_a.none(), "time_ns"_a.none(),
           nb::call_guard<WithoutGil>())
      .def(
          "wait_until_ready",
          [](const Feeding& f, double seconds) {
            return f.feed->wait_until_ready(as_duration(seconds));
          },
          nb::call_guard<WithoutGil>())
      .def("close", [](const Feeding& f) { f.feed->close(); })
      .def("is_closed", [](const Feeding& f) { return f.feed->is_closed(); });
}

}  // namespace cugrab::python
