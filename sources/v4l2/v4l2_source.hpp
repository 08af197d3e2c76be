#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

class VideoSystem;

/// Tells whether a camera's name is a path in /dev, or a link to a device.
[[nodiscard]] bool is_v4l2_name(const std::string& name);

/// Opens a V4L2 capture device. Throws `InputError`, with the cause and the fix, if it cannot.
[[nodiscard]] OpenedSource open_v4l2(const std::string& path);
/// Lists the V4L2 devices that capture video.
[[nodiscard]] std::vector<CameraInfo> list_v4l2_cameras();

// These do the same on a system that may stand in for Linux.
[[nodiscard]] OpenedSource open_v4l2(const std::string& path,
                                     const std::shared_ptr<VideoSystem>& system);
[[nodiscard]] std::vector<CameraInfo> list_v4l2_cameras(VideoSystem& system);

}  // namespace cugrab::detail
