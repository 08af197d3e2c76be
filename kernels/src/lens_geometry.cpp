#include "lens_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cugrab/error.hpp"

namespace cugrab {
namespace detail {
namespace {

double matrix_cofactor(const Matrix3& m, int row, int column) {
  const auto at = [&](int i, int j) { return m[(row + i) % 3 * 3 + (column + j) % 3]; };
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

double matrix_determinant(const Matrix3& m) {
  return m[0] * matrix_cofactor(m, 0, 0) + m[1] * matrix_cofactor(m, 0, 1) +
         m[2] * matrix_cofactor(m, 0, 2);
}

template <std::size_t count>
bool is_moderate(const std::array<double, count>& numbers) {
  return std::all_of(numbers.begin(), numbers.end(), [](double x) { return std::abs(x) <= 1e9; });
}

Matrix3 new_camera_matrix(const Calibration& camera) {
  const std::array<double, 12> p = projection_matrix(camera);
  return {p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]};
}

/// Returns the perspective from the plane across the optical axis to a tilted sensor.
Matrix3 sensor_perspective(const Calibration& camera) {
  const Matrix3 turn = matrix_product(rotation_about({0, -camera.tilt[1], 0}),
                                      rotation_about({-camera.tilt[0], 0, 0}));
  return matrix_product({turn[8], 0, -turn[2], 0, turn[8], -turn[5], 0, 0, 1}, turn);
}

/// A pinhole lens moves a point p to `gain * p + shift`.
struct PinholeBend {
  double gain;
  Vector2 shift;
};

PinholeBend pinhole_bend(const Calibration& camera, double x, double y) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = camera.distortion;
  const auto [s1, s2, s3, s4] = camera.thin_prism;
  const double r2 = x * x + y * y;
  return {(1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6))),
          {2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
           2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4)}};
}

/// Returns how far from the centre a fisheye shows a ray at this angle from its axis.
double fisheye_radius(const Calibration& camera, double angle) {
  const auto& k = camera.distortion;
  const double a2 = angle * angle;
  return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

std::optional<Vector3> fisheye_ray(const Calibration& camera, double x, double y) {
  const auto& k = camera.distortion;
  const double radius = std::min(std::hypot(x, y), M_PI / 2);
  if (radius < 1e-8) return Vector3{0, 0, 1};
  double angle = radius;
  for (int i = 0; i < 10; ++i) {
    const double a2 = angle * angle;
    const double slope = 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
    const double step = (fisheye_radius(camera, angle) - radius) / slope;
    angle -= step;
    if (std::abs(step) < 1e-8 && angle > 0) {
      return Vector3{x * std::tan(angle) / radius, y * std::tan(angle) / radius, 1};
    }
  }
  return std::nullopt;
}

Vector2 point_on_sensor(const Calibration& camera, const Matrix3& perspective, double x, double y) {
  if (camera.model == LensModel::fisheye) {
    const double r = std::sqrt(x * x + y * y);
    const double gain = r > 0 ? fisheye_radius(camera, std::atan(r)) / r : 1;
    return {x * gain, y * gain};
  }
  const auto [gain, shift] = pinhole_bend(camera, x, y);
  const Vector3 seen = matrix_times(perspective, {x * gain + shift[0], y * gain + shift[1], 1});
  return {seen[0] / seen[2], seen[1] / seen[2]};
}

}  // namespace

Vector3 matrix_times(const Matrix3& m, const Vector3& v) {
  const auto row = [&](int i) { return m[i] * v[0] + m[i + 1] * v[1] + m[i + 2] * v[2]; };
  return {row(0), row(3), row(6)};
}

Matrix3 matrix_product(const Matrix3& a, const Matrix3& b) {
  Matrix3 product{};
  for (int i = 0; i < 9; ++i) {
    for (int k = 0; k < 3; ++k) product[i] += a[i / 3 * 3 + k] * b[k * 3 + i % 3];
  }
  return product;
}

Matrix3 matrix_transpose(const Matrix3& m) {
  return {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};
}

Matrix3 matrix_inverse(const Matrix3& m) {
  const double determinant = matrix_determinant(m);
  Matrix3 inverse{};
  for (int i = 0; i < 9; ++i) inverse[i] = matrix_cofactor(m, i % 3, i / 3) / determinant;
  return inverse;
}

Matrix3 rotation_about(const Vector3& axis) {
  const double angle = std::hypot(axis[0], axis[1], axis[2]);
  if (angle == 0) return identity_matrix;
  const Vector3 u{axis[0] / angle, axis[1] / angle, axis[2] / angle};
  const Matrix3 cross{0, -u[2], u[1], u[2], 0, -u[0], -u[1], u[0], 0};
  Matrix3 turn{};
  for (int i = 0; i < 9; ++i) {
    turn[i] = std::cos(angle) * identity_matrix[i] + std::sin(angle) * cross[i] +
              (1 - std::cos(angle)) * u[i / 3] * u[i % 3];
  }
  return turn;
}

bool is_rotation(const Matrix3& m) {
  const Matrix3 square = matrix_product(m, matrix_transpose(m));
  return matrix_determinant(m) > 0 &&
         std::equal(square.begin(), square.end(), identity_matrix.begin(),
                    [](double a, double b) { return std::abs(a - b) < 0.02; });
}

void require_valid_lens(const Calibration& camera) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw InputError(fmt::format("undistort needs {}.", what));
  };
  require(camera.fx >= 0.001 && camera.fy >= 0.001 && is_moderate(Vector2{camera.fx, camera.fy}),
          "focal lengths from 0.001 to 1e9");
  require(is_moderate(Vector2{camera.cx, camera.cy}), "a centre from -1e9 to 1e9");
  require(is_moderate(camera.distortion) && is_moderate(camera.thin_prism),
          "coefficients from -1e9 to 1e9");
  require(std::abs(camera.tilt[0]) < M_PI / 2 && std::abs(camera.tilt[1]) < M_PI / 2,
          "tilts in radians, of less than a quarter turn");
  const auto& k = camera.distortion;
  const bool has_four = std::count(k.begin() + 4, k.end(), 0.0) == 4 &&
                        camera.thin_prism == std::array<double, 4>{} && camera.tilt == Vector2{};
  require(camera.model == LensModel::pinhole || has_four, "only four coefficients for a fisheye");
  if (!camera.rectification) return;
  require(is_rotation(camera.rectification->rotation), "a rectification that is a rotation matrix");
  const Matrix3 p = new_camera_matrix(camera);
  const auto& whole = camera.rectification->projection;
  require(std::all_of(whole.begin(), whole.end(), [](double x) { return std::isfinite(x); }) &&
              is_moderate(p) && p[0] >= 0.001 && p[4] >= 0.001 &&
              std::abs(p[3]) + std::abs(p[6]) + std::abs(p[7]) + std::abs(p[8] - 1) < 1e-6,
          "a projection whose rows start with fx 0 cx, 0 fy cy and 0 0 1");
}

std::optional<Vector3> ray_of_pixel(const Calibration& camera, const Vector2& pixel) {
  const Vector3 seen{(pixel[0] - camera.cx) / camera.fx, (pixel[1] - camera.cy) / camera.fy, 1};
  if (camera.model == LensModel::fisheye) return fisheye_ray(camera, seen[0], seen[1]);
  const Vector3 level = matrix_times(matrix_inverse(sensor_perspective(camera)), seen);
  const Vector3 bent{level[0] / level[2], level[1] / level[2], 1};
  Vector3 ray = bent;
  for (int i = 0; i < 5; ++i) {
    const auto [gain, shift] = pinhole_bend(camera, ray[0], ray[1]);
    if (gain < 0) return seen;
    ray = {(bent[0] - shift[0]) / gain, (bent[1] - shift[1]) / gain, 1};
  }
  return ray;
}

std::vector<float> undistortion_map(const Calibration& camera, Size size) {
  const Matrix3 turn = camera.rectification ? camera.rectification->rotation : identity_matrix;
  const Matrix3 to_ray = matrix_inverse(matrix_product(new_camera_matrix(camera), turn));
  const Matrix3 perspective = sensor_perspective(camera);
  std::vector<float> map(std::size_t{2} * size.width * size.height,
                         std::numeric_limits<float>::quiet_NaN());
  float* position = map.data();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, position += 2) {
      const Vector3 ray = matrix_times(to_ray, {1.0 * x, 1.0 * y, 1});
      if (ray[2] <= 0) continue;
      const Vector2 seen = point_on_sensor(camera, perspective, ray[0] / ray[2], ray[1] / ray[2]);
      position[0] = static_cast<float>(std::clamp(camera.fx * seen[0] + camera.cx, -1e9, 1e9));
      position[1] = static_cast<float>(std::clamp(camera.fy * seen[1] + camera.cy, -1e9, 1e9));
    }
  }
  return map;
}

}  // namespace detail

std::array<double, 12> projection_matrix(const Calibration& calibration) {
  if (calibration.rectification) return calibration.rectification->projection;
  return {calibration.fx, 0, calibration.cx, 0, 0, calibration.fy, calibration.cy, 0, 0, 0, 1, 0};
}

Calibration cropped(const Calibration& calibration, const Rect& part) {
  constexpr int unlimited = std::numeric_limits<int>::max();
  const Size whole = calibration.size.value_or(Size{unlimited, unlimited});
  if (part.x < 0 || part.y < 0 || part.width < 1 || part.height < 1 ||
      part.width > std::int64_t{whole.width} - part.x ||
      part.height > std::int64_t{whole.height} - part.y) {
    throw InputError(
        fmt::format("a region of {}x{} at {},{} is not inside the calibration's image.", part.width,
                    part.height, part.x, part.y));
  }
  Calibration camera = calibration;
  camera.size = Size{part.width, part.height};
  camera.cx -= part.x;
  camera.cy -= part.y;
  for (int i = 0; camera.rectification && i < 4; ++i) {
    std::array<double, 12>& p = camera.rectification->projection;
    p[i] -= part.x * p[8 + i];
    p[4 + i] -= part.y * p[8 + i];
  }
  return camera;
}

}  // namespace cugrab
