#pragma once

#include <string>
#include <vector>

#include "../grab_report.hpp"

namespace cugrab::app {

/// In Prometheus's text format.
[[nodiscard]] std::string as_metrics(const std::vector<CameraReport>& cameras);

}  // namespace cugrab::app
