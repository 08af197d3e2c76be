#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cugrab/lens.hpp"

namespace cugrab::detail {

using Vector2 = std::array<double, 2>;
using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<double, 9>;

constexpr Matrix3 identity_matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};

[[nodiscard]] Vector3 matrix_times(const Matrix3& m, const Vector3& v);
[[nodiscard]] Matrix3 matrix_product(const Matrix3& a, const Matrix3& b);
[[nodiscard]] Matrix3 matrix_transpose(const Matrix3& m);
[[nodiscard]] Matrix3 matrix_inverse(const Matrix3& m);

/// Returns the rotation about a vector by its length in radians.
[[nodiscard]] Matrix3 rotation_about(const Vector3& axis);

/// Returns whether the matrix is a rotation, allowing for numbers that were rounded.
[[nodiscard]] bool is_rotation(const Matrix3& m);

/// Throws `InputError` for numbers that describe no camera.
void require_valid_lens(const Calibration& camera);

/// Returns the direction in which a pixel looks, or nothing if the model gives none. It takes as
/// many steps as OpenCV's `undistortPoints`, because OpenCV's rectifications depend on that number.
[[nodiscard]] std::optional<Vector3> ray_of_pixel(const Calibration& camera, const Vector2& pixel);

/// Returns the x and y in the camera's image of each pixel of the undistorted image. A pixel that
/// looks behind the camera gets NaNs.
[[nodiscard]] std::vector<float> undistortion_map(const Calibration& camera, Size size);

}  // namespace cugrab::detail
