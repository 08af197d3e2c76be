#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cugrab::detail {

struct ClassName {
  int class_id = 0;  ///< It is negative if the item's key is not a class number.
  std::string name;  ///< The name is in UTF-8.
};

/// Reads a dictionary from class numbers to names, or a list of names, as Python or JSON writes
/// it. Any other text gives an empty list.
[[nodiscard]] std::vector<ClassName> read_class_names(std::string_view text);

}  // namespace cugrab::detail
