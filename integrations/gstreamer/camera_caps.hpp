#pragma once

#include <optional>
#include <string>

#include "caps.hpp"
#include "cugrab/camera.hpp"
#include "processing.hpp"

// These functions describe a camera as caps, and set a camera from caps.
namespace cugrab::plugin {

/// Applies words such as "Gain=6", which are separated and quoted as in a shell. A word without
/// '=' is a command.
void set_features(Camera& camera, const std::string& words);

/// Returns the frames a second, or 0 if the camera is triggered or states no rate. Image files
/// and pipes have no times of their own, and get 30 unless they are paced.
[[nodiscard]] double frame_rate_hz(const Camera& camera);

/// Returns what the camera and the stages can deliver. What the present format gives comes first.
/// If `frame` is given, the size and the format are that frame's, and cannot be changed.
[[nodiscard]] Owned<GstCaps> offered_caps(const Camera& camera, Stages& stages, bool with_cuda,
                                          const std::optional<ImageSpec>& frame = {});

/// Fixes some of the offered caps as near to the present settings as they allow. Unless `frame` is
/// given, it then sets the camera's format, size and rate to match.
[[nodiscard]] Owned<GstCaps> settle_caps(Owned<GstCaps> allowed, Camera& camera, Stages& stages,
                                         const std::optional<ImageSpec>& frame);

}  // namespace cugrab::plugin
