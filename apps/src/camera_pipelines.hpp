#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "grab_report.hpp"

namespace cugrab::app {

/// Holds what -p and --save-if ask of one camera.
struct CameraPipeline {
  Graph graph;
  NamedPipeline named;
  std::optional<std::string> save_if;
};

/// Returns each camera's pipeline. Throws `InputError` if a pipeline or a condition is wrong.
[[nodiscard]] std::vector<CameraPipeline> camera_pipelines(const GrabOptions& options);

}  // namespace cugrab::app
