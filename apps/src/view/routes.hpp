#pragma once

#include <deque>
#include <memory>

#include "../camera_run.hpp"
#include "http_server.hpp"

namespace cugrab::app {

/// Starts to answer the requests that docs/view.md lists, and prints the page's address. The
/// cameras must be prepared but not yet started, and must outlive the server.
[[nodiscard]] std::unique_ptr<HttpServer> serve_page(Listener& listener, const ViewOptions& options,
                                                     std::deque<CameraRun>& cameras);

}  // namespace cugrab::app
