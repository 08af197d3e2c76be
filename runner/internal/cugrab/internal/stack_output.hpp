#pragma once

#include "cugrab/internal/output_name.hpp"
#include "cugrab/internal/stack_file.hpp"

namespace cugrab::detail {

[[nodiscard]] inline bool can_be_stack(const OutputName& name) {
  return !name.is_numbered() && has_stack_extension(name.text());
}

}  // namespace cugrab::detail
