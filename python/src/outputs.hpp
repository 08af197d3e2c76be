#pragma once

#include <memory>
#include <string>

#include "bindings.hpp"
#include "cugrab/results.hpp"

namespace cugrab::python {

/// Holds the results of one call of a pipeline.
struct Outputs {
  std::shared_ptr<Results> results;
  bool has_cpu_model;

  [[nodiscard]] nb::object get(const std::string& name, const std::string& kind) const;
};

}  // namespace cugrab::python
