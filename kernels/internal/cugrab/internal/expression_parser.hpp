#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pixel/expression.hpp"

namespace cugrab::detail {

/// Throws `InputError`, with the position, for text that is wrong or too long. The fields that
/// depend on the image are left zero.
[[nodiscard]] Program parse_expression(std::string_view text);

/// An expression over named values. The host computes it in double precision, so that it agrees
/// with the values as a table prints them.
struct Expression {
  /// `Code::number` pushes the next of `numbers`, and `Code::v` pushes the next of `variables`.
  std::vector<Code> steps;
  std::vector<double> numbers;
  std::vector<std::size_t> variables;  ///< These are indices into the names.
};

/// Reads the same language with `names` in place of the sample and its position. A name may hold
/// any characters. Comparisons may not be chained, since `1 < a < 3` would always be true.
[[nodiscard]] Expression parse_condition(std::string_view text,
                                         const std::vector<std::string>& names);

/// Computes an expression. `values` has one value for each of its `variables`, in their order.
[[nodiscard]] double evaluate(const Expression& expression, const double* values);

}  // namespace cugrab::detail
