#pragma once

#include <string_view>

#include "pixel/expression.hpp"

namespace cugrab::detail {

/// Throws `InputError`, with the place, for text that is wrong or too long. What depends on the
/// image is left zero.
[[nodiscard]] Program parse_expression(std::string_view text);

}  // namespace cugrab::detail
