#include "boxes.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include <tuple>

namespace cugrab::python {
namespace {

// These hold the fields of the classes in _measurements.py, in the same order.
using KeyPointFields = std::tuple<float, float, std::optional<float>>;
using OrientedFields =
    std::tuple<float, float, float, float, float, std::array<std::array<float, 2>, 4>>;
using MaskFields = std::tuple<int, int, int, int, std::vector<std::uint32_t>>;
using BoxFields = std::tuple<std::array<float, 6>, std::string, std::vector<KeyPointFields>,
                             std::optional<OrientedFields>, std::optional<MaskFields>>;

DetectedObject object_from(const BoxFields& fields) {
  const auto& [box, label, points, oriented, mask] = fields;
  DetectedObject object{{box[0], box[1], box[2], box[3], box[4], static_cast<int>(box[5])}, label};
  for (const auto& [x, y, score] : points) object.keypoints.push_back({x, y, score});
  if (oriented) {
    const auto& [x, y, width, height, angle, corners] = *oriented;
    object.oriented = OrientedBox{x, y, width, height, angle, corners};
  }
  if (mask) {
    const auto& [x, y, width, height, runs] = *mask;
    object.mask = Mask{{x, y, width, height}, runs};
  }
  return object;
}

}  // namespace

nb::list box_arguments(const std::vector<DetectedObject>& objects) {
  nb::list items;
  for (const auto& [box, label, keypoints, turned, mask] : objects) {
    nb::list points;
    for (const KeyPoint& point : keypoints)
      points.append(nb::make_tuple(point.x, point.y, point.score));
    nb::object oriented = nb::none();
    if (turned) {
      oriented = nb::make_tuple(turned->x, turned->y, turned->width, turned->height, turned->angle,
                                turned->corners);
    }
    nb::object runs = nb::none();
    if (mask) {
      const auto& [x, y, width, height] = mask->region;
      runs = nb::make_tuple(x, y, width, height, mask->runs);
    }
    items.append(nb::make_tuple(box.x1, box.y1, box.x2, box.y2, box.score, box.class_id,
                                label.empty() ? nb::none() : nb::object(text(label)),
                                keypoints.empty() ? nb::none() : nb::object(points), oriented,
                                runs));
  }
  return items;
}

void bind_boxes(nb::module_& module) {
  module.def("draw_boxes", [](const Array& picture, const std::vector<BoxFields>& boxes) {
    std::vector<DetectedObject> objects;
    objects.reserve(boxes.size());
    for (const BoxFields& fields : boxes) objects.push_back(object_from(fields));
    const Hold hold = picture.hold();
    const WithoutGil others_run;
    draw_objects(hold->buffer->host(Access::read_write, hold->layout()), objects);
  });
}

}  // namespace cugrab::python
