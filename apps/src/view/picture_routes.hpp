#pragma once

#include "cugrab/internal/preview.hpp"
#include "http_server.hpp"

namespace cugrab::app {

/// These answer the requests for /cameras/N/picture and /cameras/N/levels.
[[nodiscard]] Response picture_response(detail::Preview& preview, const Request& request);
[[nodiscard]] Response levels_response(detail::Preview& preview, const Request& request);

}  // namespace cugrab::app
