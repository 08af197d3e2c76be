#include "cugrab/internal/result_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace cugrab::detail {
namespace {

nlohmann::ordered_json point_json(float x, float y) {
  return {to_decimals(x, corner_decimals), to_decimals(y, corner_decimals)};
}

void add_oriented(nlohmann::ordered_json& item, const OrientedBox& box) {
  item["angle"] = to_decimals(box.angle, moment_decimals);
  item["x"] = to_decimals(box.x, corner_decimals);
  item["y"] = to_decimals(box.y, corner_decimals);
  item["width"] = to_decimals(box.width, corner_decimals);
  item["height"] = to_decimals(box.height, corner_decimals);
  for (const auto& [x, y] : box.corners) item["corners"].push_back(point_json(x, y));
}

nlohmann::ordered_json mask_json(const Mask& mask) {
  const auto& [x, y, width, height] = mask.region;
  return {{"x", x},           {"y", y}, {"width", width}, {"height", height}, {"area", mask.area()},
          {"runs", mask.runs}};
}

}  // namespace

double to_decimals(double value, int decimals) {
  const double steps = std::pow(10, decimals);
  return std::round(value * steps) / steps + 0.0;  // Adding zero removes the sign of -0.
}

nlohmann::ordered_json stats_json(const ImageStats& stats) {
  nlohmann::ordered_json object{{"minimum", stats.minimum},
                                {"maximum", stats.maximum},
                                {"mean", stats.mean},
                                {"sharpness", stats.sharpness}};
  if (stats.channels) object["channels"] = *stats.channels;
  object["histogram"] = stats.histogram;
  return object;
}

nlohmann::ordered_json box_json(const Box& box) {
  return {{"x1", to_decimals(box.x1, corner_decimals)},
          {"y1", to_decimals(box.y1, corner_decimals)},
          {"x2", to_decimals(box.x2, corner_decimals)},
          {"y2", to_decimals(box.y2, corner_decimals)},
          {"score", to_decimals(box.score, score_decimals)},
          {"class", box.class_id}};
}

nlohmann::ordered_json boxes_json(const std::vector<DetectedObject>& objects) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const DetectedObject& object : objects) {
    nlohmann::ordered_json& item = list.emplace_back(box_json(object.box));
    if (!object.label.empty()) item["label"] = object.label;
    for (const KeyPoint& point : object.keypoints) {
      auto& values = item["keypoints"].emplace_back(point_json(point.x, point.y));
      if (point.score) values.push_back(to_decimals(*point.score, score_decimals));
    }
    if (object.oriented) add_oriented(item, *object.oriented);
    if (object.mask) item["mask"] = mask_json(*object.mask);
  }
  return list;
}

nlohmann::ordered_json blobs_json(const std::vector<Blob>& blobs) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Blob& blob : blobs) {
    list.push_back({{"area", blob.area},
                    {"x", to_decimals(blob.x, moment_decimals)},
                    {"y", to_decimals(blob.y, moment_decimals)},
                    {"x1", to_decimals(blob.x1, corner_decimals)},
                    {"y1", to_decimals(blob.y1, corner_decimals)},
                    {"x2", to_decimals(blob.x2, corner_decimals)},
                    {"y2", to_decimals(blob.y2, corner_decimals)},
                    {"angle", to_decimals(blob.angle, moment_decimals)}});
  }
  return list;
}

nlohmann::ordered_json blob_list_json(const BlobList& list) {
  return {{"blobs", blobs_json(list.blobs)}, {"overflow", list.overflow}};
}

nlohmann::ordered_json prediction_json(const Prediction& prediction) {
  nlohmann::ordered_json outputs = nlohmann::ordered_json::object();
  for (const ArraySpec& array : prediction.arrays()) {
    const ArrayView view = prediction.host(array.name);
    std::vector<double> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = view[i];
    outputs[array.name] = {{"shape", array.shape}, {"values", values}};
  }
  return outputs;
}

}  // namespace cugrab::detail
