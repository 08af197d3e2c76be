#include "cugrab/internal/model_metadata.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "class_names.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

/// Reads a list of two positive numbers, such as "[17, 3]".
std::optional<std::pair<int, int>> read_pair(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos || comma == 0 || comma + 2 > text.size()) return std::nullopt;
  const auto first = parse_integer(trim(text.substr(1, comma - 1))).value_or(0);
  const auto second =
      parse_integer(trim(text.substr(comma + 1, text.size() - comma - 2))).value_or(0);
  if (std::min(first, second) < 1 || std::max(first, second) > 32768) return std::nullopt;
  return std::pair(static_cast<int>(first), static_cast<int>(second));
}

bool has_word(std::string text, std::string_view word) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text.find(word) != std::string::npos;
}

}  // namespace

ModelMetadata read_metadata(const std::function<std::string(const char* key)>& entry) {
  ModelMetadata metadata;
  metadata.task = entry("task");
  const std::vector<ClassName> names = read_class_names(entry("names"));
  if (!names.empty()) metadata.classes = static_cast<int>(names.size());
  for (const auto& [class_id, name] : names) {
    if (class_id >= 0) metadata.names[class_id] = name;
  }
  if (const auto sides = read_pair(entry("imgsz")))
    metadata.size = Size{sides->second, sides->first};
  if (const auto shape = read_pair(entry("kpt_shape"))) {
    metadata.key_points = shape->first;
    metadata.values_per_key_point = shape->second;
  }
  metadata.is_end_to_end =
      parse_boolean(entry("end2end")) == true || has_word(entry("args"), "'nms': true");
  const std::string head = entry("head");
  metadata.names_head = !head.empty();
  const std::string kind = metadata.names_head ? head : entry("description");
  metadata.is_rtdetr = has_word(kind, "rtdetr") || has_word(kind, "rt-detr");
  metadata.is_before_8_4 = natural_less(entry("version"), "8.4");
  return metadata;
}

}  // namespace cugrab::detail
