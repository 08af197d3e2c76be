#include "cugrab/internal/result_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace cugrab::detail {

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

nlohmann::ordered_json boxes_json(const std::vector<Box>& boxes) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Box& box : boxes) {
    list.push_back({{"x1", to_decimals(box.x1, corner_decimals)},
                    {"y1", to_decimals(box.y1, corner_decimals)},
                    {"x2", to_decimals(box.x2, corner_decimals)},
                    {"y2", to_decimals(box.y2, corner_decimals)},
                    {"score", to_decimals(box.score, score_decimals)},
                    {"class", box.class_id}});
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
