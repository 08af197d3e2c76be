#include "cugrab/internal/csv_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/object_reader.hpp"
#include "cugrab/internal/result_json.hpp"
#include "cugrab/internal/write_log.hpp"

namespace cugrab::detail {
namespace {

// Each cell is written with the comma that comes before it.
constexpr std::string_view blob_columns = ",area,x,y,x1,y1,x2,y2,angle,overflow";
constexpr std::string_view box_columns = ",x1,y1,x2,y2,score,class";

std::string_view list_columns(const Graph::Output& list) {
  return list.kind == OutputKind::boxes ? box_columns : blob_columns;
}

template <class Item>
std::string corner_cells(const Item& item) {
  return fmt::format(",{},{},{},{}", to_decimals(item.x1, corner_decimals),
                     to_decimals(item.y1, corner_decimals), to_decimals(item.x2, corner_decimals),
                     to_decimals(item.y2, corner_decimals));
}

/// Quotes a label. An apostrophe goes before one that a spreadsheet would read as a formula, a
/// number or a date, and before one that starts with an apostrophe itself.
std::string label_cell(std::string_view label) {
  std::string text;
  for (const char letter : label) {
    text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    if (letter == '"') text += '"';
  }
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos && text.find_first_of("=+-@'") == first;
  const bool is_number = text.find_first_not_of("0123456789eE+-.,:/%$() ") == std::string::npos &&
                         text.find_first_of("0123456789") != std::string::npos;
  return fmt::format(",\"{}{}\"", is_formula || is_number ? "'" : "", text);
}

std::string object_header(const ObjectParts& parts) {
  std::string header = parts.has_labels ? ",label" : "";
  if (parts.is_oriented) header += ",angle,x,y,width,height";
  if (parts.mask_weights > 0) header += ",mask_area";
  for (std::size_t i = 0; i < parts.key_points; ++i) {
    header += fmt::format(",keypoint{0}.x,keypoint{0}.y", i);
    if (parts.has_key_point_scores) header += fmt::format(",keypoint{}.score", i);
  }
  return header;
}

std::string object_cells(const DetectedObject& object, const ObjectParts& parts) {
  std::string cells = parts.has_labels ? label_cell(object.label) : "";
  // A spreadsheet would take "-nan" or "-inf" for a formula, so such a cell stays empty.
  const auto add = [&](float value, int decimals) {
    cells += std::isfinite(value) ? fmt::format(",{}", to_decimals(value, decimals)) : ",";
  };
  if (const auto& box = object.oriented) {
    add(box->angle, moment_decimals);
    for (const float value : {box->x, box->y, box->width, box->height}) add(value, corner_decimals);
  }
  if (object.mask) cells += fmt::format(",{}", object.mask->area());
  for (const KeyPoint& point : object.keypoints) {
    add(point.x, corner_decimals);
    add(point.y, corner_decimals);
    if (point.score) add(*point.score, score_decimals);
  }
  return cells;
}

/// The columns that depend on the model come last, so that they never move the other columns.
struct ItemCells {
  std::string before_stats;
  std::string after_stats{};
};

std::vector<ItemCells> list_cells(const Graph::Output& list, const Results& results) {
  std::vector<ItemCells> items;
  if (list.kind == OutputKind::boxes) {
    const ObjectParts parts = object_parts(results.prediction(list.name));
    for (const DetectedObject& object : results.objects(list.name)) {
      const Box& box = object.box;
      items.push_back({fmt::format("{},{},{}", corner_cells(box),
                                   to_decimals(box.score, score_decimals), box.class_id),
                       object_cells(object, parts)});
    }
    return items;
  }
  const BlobList found = results.blobs(list.name);
  for (const Blob& blob : found.blobs) {
    items.push_back(
        {fmt::format(",{},{},{}{},{},{:d}", blob.area, to_decimals(blob.x, moment_decimals),
                     to_decimals(blob.y, moment_decimals), corner_cells(blob),
                     to_decimals(blob.angle, moment_decimals), found.overflow)});
  }
  return items;
}

}  // namespace

CsvRows::CsvRows(const std::vector<Graph::Output>& outputs) {
  for (const Graph::Output& output : outputs) {
    if (output.kind == OutputKind::stats) {
      stats_.push_back({output.name});
    } else if (output.kind == OutputKind::prediction) {
      throw InputError(fmt::format(
          "a CSV file cannot hold '{}', which is a model's raw outputs. Write a .jsonl file.",
          output.name));
    } else if (list_) {
      throw InputError(
          fmt::format("a CSV file has rows for one list, but '{}' and '{}' are two. Name the "
                      "output for each file, or write a .jsonl file.",
                      list_->name, output.name));
    } else {
      list_ = output;
    }
  }
}

std::string CsvRows::start(const Results& results) {
  std::string header = "frame";
  if (list_) header += list_columns(*list_);
  for (StatsColumns& columns : stats_) {
    columns.has_channels = results.stats(columns.output).channels.has_value();
    std::string prefix = stats_.size() > 1 ? columns.output + '.' : "";
    // A spreadsheet would take a cell that starts with a minus for a formula.
    if (!prefix.empty() && prefix.front() == '-') prefix.insert(0, 1, '\'');
    header += fmt::format(",{0}minimum,{0}maximum,{0}mean,{0}sharpness", prefix);
    if (columns.has_channels) header += fmt::format(",{0}red,{0}green,{0}blue", prefix);
  }
  if (list_ && list_->kind == OutputKind::boxes) {
    const std::string further = object_header(object_parts(results.prediction(list_->name)));
    object_columns_ = std::count(further.begin(), further.end(), ',');
    header += further;
  }
  return header + '\n';
}

std::string CsvRows::stats_cells(const Results& results) {
  std::string cells;
  for (const StatsColumns& columns : stats_) {
    const ImageStats stats = results.stats(columns.output);
    cells += fmt::format(",{},{},{},{}", stats.minimum, stats.maximum, stats.mean, stats.sharpness);
    if (columns.has_channels) {
      cells += stats.channels ? fmt::format(",{}", fmt::join(*stats.channels, ",")) : ",,,";
    } else if (stats.channels && !std::exchange(has_warned_, true)) {
      write_log(LogLevel::warning,
                "the CSV file began with a gray frame, so it has no columns for the means of red, "
                "green and blue. A .jsonl file would keep them.");
    }
  }
  return cells;
}

std::string CsvRows::rows(std::uint64_t frame, const Results& results) {
  std::vector<ItemCells> items;
  if (list_) items = list_cells(*list_, results);
  if (items.empty() && !stats_.empty()) {
    const std::string_view columns = list_ ? list_columns(*list_) : "";
    items.push_back({std::string(std::count(columns.begin(), columns.end(), ','), ','),
                     std::string(object_columns_, ',')});
  }
  const std::string shared = stats_cells(results);
  std::string text;
  for (const ItemCells& item : items) {
    text += fmt::format("{}{}{}{}\n", frame, item.before_stats, shared, item.after_stats);
  }
  return text;
}

}  // namespace cugrab::detail
