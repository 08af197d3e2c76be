#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>

#include <algorithm>
#include <mutex>

#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/bead_tracker.hpp"

namespace cugrab::python {
namespace {

using namespace nb::literals;
using Pairs = std::vector<std::array<double, 2>>;
using TableArray = nb::ndarray<const float, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

std::vector<Point> as_points(const Pairs& pairs) {
  std::vector<Point> points(pairs.size());
  std::transform(pairs.begin(), pairs.end(), points.begin(), [](const auto& pair) {
    return Point{pair[0], pair[1]};
  });
  return points;
}

Pairs as_pairs(const std::vector<Point>& points) {
  Pairs pairs(points.size());
  std::transform(points.begin(), points.end(), pairs.begin(), [](const Point& point) {
    return std::array{point.x, point.y};
  });
  return pairs;
}

BeadTable as_table(const TableArray& array) {
  return {
      array.shape(0), array.shape(1), array.shape(2), {array.data(), array.data() + array.size()}};
}

nb::tuple as_tuple(const BeadTable& table) {
  return nb::make_tuple(nb::bytearray(table.values.data(), table.values.size() * sizeof(float)),
                        nb::make_tuple(table.beads, table.planes, table.bins));
}

/// Calls `work` with the CPU's view, and without the GIL.
template <class Work>
auto with_view(const Array& image, const Work& work, Access access = Access::read) {
  const Hold hold = image.hold();
  return without_gil([&] { return work(hold->buffer->host(access, hold->layout())); });
}

struct SharedTracker {
  template <class... Arguments>
  explicit SharedTracker(const Arguments&... arguments) : tracker(arguments...) {}

  template <class Pixels>
  void submit(const Pixels& pixels) {
    const std::lock_guard lock(mutex);
    tracker.submit(pixels);
  }

  std::mutex mutex;
  BeadTracker tracker;
};

std::shared_ptr<SharedTracker> make_tracker(const Array& example,
                                            const std::vector<std::string>& names,
                                            const Pairs& beads, int region,
                                            std::optional<int> iterations,
                                            const std::optional<TableArray>& table, bool follow,
                                            const std::vector<std::size_t>& references) {
  const Hold hold = example.hold();
  std::vector<Device> devices;
  devices.reserve(names.size());
  for (const std::string& name : names) devices.push_back(device_named(name));
  const TrackerOptions options{region, iterations,
                               table ? std::optional(as_table(*table)) : std::nullopt, follow,
                               references};
  const ImageSpec spec{hold->layout().size, hold->layout().format};
  return without_gil(
      [&] { return share<SharedTracker>(devices, spec, as_points(beads), options); });
}

void bind_tracker(nb::module_& module) {
  nb::class_<SharedTracker>(module, "BeadTracker")
      .def_static("make", make_tracker, "example"_a, "devices"_a, "beads"_a, "region"_a,
                  "iterations"_a.none(), "table"_a.none(), "follow"_a, "references"_a)
      .def("submit_frame",
           [](SharedTracker& self, const FrameArray& frame) {
             const std::shared_ptr<Frame> whole = frame.whole();
             without_gil([&] { self.submit(whole->lease()); });
           })
      .def("submit_image",
           [](SharedTracker& self, const Array& image) {
             with_view(image, [&](const ImageView& view) { self.submit(view); });
           })
      .def("in_flight",
           [](SharedTracker& self) {
             return without_gil([&] {
               const std::lock_guard lock(self.mutex);
               return self.tracker.in_flight();
             });
           })
      .def("next", [](SharedTracker& self) {
        const std::vector<BeadPosition> beads = without_gil([&] {
          const std::lock_guard lock(self.mutex);
          return self.tracker.next();
        });
        return nb::bytes(beads.data(), beads.size() * sizeof(BeadPosition));
      });
}

}  // namespace

void bind_beads(nb::module_& module) {
  using Path = const std::filesystem::path&;
  bind_tracker(module);
  nb::class_<BeadTableBuilder>(module, "BeadTableBuilder")
      .def(nb::init<std::size_t, int>())
      .def("add",
           [](BeadTableBuilder& self, std::size_t plane, const Array& image, const Pairs& pairs) {
             std::vector<BeadPosition> beads(pairs.size());
             std::transform(pairs.begin(), pairs.end(), beads.begin(), [](const auto& pair) {
               return BeadPosition{pair[0], pair[1]};
             });
             with_view(image, [&](const ImageView& view) { self.add(plane, view, beads); });
           })
      .def("table", [](const BeadTableBuilder& self) { return as_tuple(self.table()); });
  module.def("read_beads", [](Path path) { return as_pairs(read_beads(path)); });
  module.def("read_bead_table", [](Path path) { return as_tuple(read_bead_table(path)); });
  module.def("write_bead_table",
             [](Path path, const TableArray& table) { write_bead_table(path, as_table(table)); });
  module.def("find_beads", [](const Array& image, int region) {
    return as_pairs(
        with_view(image, [&](const ImageView& view) { return find_beads(view, region); }));
  });
  module.def("draw_beads", [](const Array& picture, const Pairs& beads, int region) {
    with_view(
        picture, [&](const ImageView& view) { draw_beads(view, as_points(beads), region); },
        Access::read_write);
  });
}

}  // namespace cugrab::python
