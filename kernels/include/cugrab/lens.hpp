#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/image_view.hpp"

// These values describe lenses in OpenCV's conventions. Every matrix is stored row by row.
namespace cugrab {

enum class LensModel {
  pinhole,  ///< This is the model of `cv::calibrateCamera`, which ROS calls plumb_bob.
  fisheye,  ///< This is the model of `cv::fisheye`, which ROS and Kalibr call equidistant.
};

/// The ideal camera that an undistorted image appears to come from.
struct Rectification {
  /// This 3x3 matrix turns the real camera's coordinates into the ideal camera's.
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// This 3x4 matrix projects points onto the undistorted image. For the right camera of a pair,
  /// `projection[3]` is minus the focal length times the baseline.
  std::array<double, 12> projection{};
};

/// A camera with its lens. Lengths are in pixels.
struct Calibration {
  std::optional<Size> size;  ///< This is the size of the calibration's images, if it is known.
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  /// The order is k1, k2, p1, p2, k3, k4, k5, k6. A fisheye has only k1, k2, k3, k4.
  std::array<double, 8> distortion{};
  /// This lists what else the file says about the geometry and is not applied, such as "its skew of
  /// 0.5".
  std::vector<std::string> ignored{};
  LensModel model = LensModel::pinhole;
  std::array<double, 4> thin_prism{};  ///< The order is s1, s2, s3, s4.
  std::array<double, 2> tilt{};        ///< The sensor's tilts about x and y are in radians.
  /// Without a rectification, the undistorted image keeps the camera matrix.
  std::optional<Rectification> rectification{};
  /// Each of these sentences names something that had to be assumed. Show them to the user.
  std::vector<std::string> warnings{};
};

enum class Rectify {
  no,     ///< The file's first camera keeps its camera matrix.
  yes,    ///< The file's only camera gets the file's rectification and projection.
  left,   ///< The first camera of a stereo file is rectified.
  right,  ///< The second camera of a stereo file is rectified.
};

struct CalibrationFileOptions {
  Rectify rectify = Rectify::no;
  /// These two say what the file leaves open. A file that contradicts them is refused.
  std::optional<LensModel> model{};
  std::optional<Size> size{};
};

/// Reads OpenCV's YAML, JSON or XML, ROS's YAML or ost.txt, or Kalibr's YAML, of at most 16 MiB.
/// Throws `InputError` for a damaged file, another lens model, or a rectification that the file
/// cannot give. A stereo file with only R and T needs an image size.
[[nodiscard]] Calibration read_calibration(const std::filesystem::path& path,
                                           const CalibrationFileOptions& options);
[[nodiscard]] Calibration read_calibration(const std::filesystem::path& path);

/// Returns the left and the right camera with their rectifications, as `cv::stereoRectify` or its
/// fisheye form computes them with `CALIB_ZERO_DISPARITY` and no scaling. A point p in the left
/// camera's coordinates is `rotation * p + translation` in the right camera's. Throws `InputError`
/// unless both cameras have the same model and the same known size.
[[nodiscard]] std::array<Calibration, 2> stereo_rectify(const Calibration& left,
                                                        const Calibration& right,
                                                        const std::array<double, 9>& rotation,
                                                        const std::array<double, 3>& translation);

/// Returns the 3x4 matrix that projects points onto the undistorted image.
[[nodiscard]] std::array<double, 12> projection_matrix(const Calibration& calibration);

/// Returns the calibration of a region of interest, whose undistorted image is the same region of
/// the whole undistorted image. Throws `InputError` if the region is not inside the image.
[[nodiscard]] Calibration cropped(const Calibration& calibration, const Rect& part);

}  // namespace cugrab
