#pragma once

#include <string>

#include "links/connection.hpp"

namespace cugrab::detail {

struct Opened {
  std::string id;
  Source source;
};

/// Takes any name that `Camera::open` does.
[[nodiscard]] Opened open_source(const std::string& name);

}  // namespace cugrab::detail
