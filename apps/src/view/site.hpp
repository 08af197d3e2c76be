#pragma once

#include <deque>

#include "../lane.hpp"
#include "http_server.hpp"

namespace cugrab::app {

/// Answers `cugrab view`'s requests, which docs/view.md lists, from any thread.
[[nodiscard]] Response respond(std::deque<Lane>& lanes, const Request& request);

}  // namespace cugrab::app
