#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cugrab/camera.hpp"
#include "video_node.hpp"

namespace cugrab::detail {

/// Describes what lies behind a path.
struct FoundVideoDevice {
  FoundVideoDevice(VideoSystem& system, const std::string& path);

  CameraInfo info;
  bool may_be_camera = false;
  std::unique_ptr<VideoNode> node;  ///< It is null if `info` has a problem.
  std::uint32_t buffer_type = 0;
  /// This stays the same when the camera comes back, which may be under another path.
  std::string identity;
};

}  // namespace cugrab::detail
