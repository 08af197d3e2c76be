#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <vector>

#include "cugrab/condition.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/expression_parser.hpp"

namespace cugrab::detail {

struct ConditionState {
  /// Says that a field of an output is the expression's variable in this place.
  struct Use {
    std::size_t field;
    std::size_t place;
  };

  /// Each output is read once for a frame, however often the expression names it.
  struct Reading {
    Graph::Output output;
    std::vector<Use> uses{};
    bool needs_colour = false;
    bool needs_areas = false;
  };

  Expression expression;
  std::vector<Reading> readings;
  mutable std::atomic<bool> has_warned{false};
};

/// Returns the error for a condition that reads a colour's mean from these statistics of gray.
[[nodiscard]] InputError colour_of_gray(const std::string& output);

}  // namespace cugrab::detail
