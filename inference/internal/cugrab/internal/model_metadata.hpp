#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

/// What a model's file says about its outputs, in the entries that Ultralytics's exporters write.
struct ModelMetadata {
  std::string task;                  ///< The task, such as "detect" or "pose". It may be empty.
  std::optional<int> classes;        ///< The number of class names.
  std::optional<Size> size;          ///< The input's size at the time of the export.
  std::map<int, std::string> names;  ///< The classes' names, in UTF-8.
  int key_points = 0;
  int values_per_key_point = 0;
  bool is_end_to_end = false;  ///< The model needs no non-maximum suppression.
  bool is_rtdetr = false;
  /// Whether the metadata has a `head` entry. Only the Ultralytics releases that write this entry
  /// are certain to end an RT-DETR proposal with a score and a class.
  bool names_head = false;
  bool is_before_8_4 = true;
};

/// Parses the metadata. `entry` returns the text for a key, or an empty string if the key is
/// absent.
[[nodiscard]] ModelMetadata read_metadata(const std::function<std::string(const char* key)>& entry);

}  // namespace cugrab::detail
