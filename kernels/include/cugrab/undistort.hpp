#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "cugrab/operation.hpp"

namespace cugrab {

/// OpenCV's pinhole camera, in pixels.
struct Calibration {
  std::optional<Size> size;  ///< Of the images that it was made from, if known.
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  std::array<double, 8> distortion{};  ///< k1, k2, p1, p2, k3, k4, k5, k6.
};

/// Reads OpenCV's YAML, JSON or XML, or ROS's YAML, of at most 16 MiB. Throws `InputError`.
[[nodiscard]] Calibration read_calibration(const std::filesystem::path& path);

/// Removes lens distortion, bilinearly, and keeps the camera matrix. Mono or RGB to the same.
class Undistort : public Operation {
 public:
  static constexpr Takes takes = Takes::picture;

  Undistort(const Device& device, const ImageSpec& in, const Calibration& calibration);
};

inline void undistort(const InputImage& in, const OutputImage& out, const Calibration& calibration,
                      OptionalStream stream = {}) {
  detail::run_once<Undistort>(in, out, stream, calibration);
}

}  // namespace cugrab
