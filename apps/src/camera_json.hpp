#pragma once

#include <nlohmann/json.hpp>

#include "cugrab/camera.hpp"

namespace cugrab::app {

/// Returns a camera's entry in `cugrab list --json`.
[[nodiscard]] inline nlohmann::ordered_json listed_json(const CameraInfo& camera) {
  return {{"id", camera.id},
          {"vendor", camera.vendor},
          {"model", camera.model},
          {"serial", camera.serial},
          {"transport", camera.transport},
          {"address", camera.address},
          {"link_speed_mbps", camera.link_speed_mbps},
          {"problem", camera.problem}};
}

}  // namespace cugrab::app
