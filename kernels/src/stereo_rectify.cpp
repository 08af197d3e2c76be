#include <algorithm>
#include <cmath>

#include "cugrab/error.hpp"
#include "lens_geometry.hpp"

namespace cugrab {
namespace detail {
namespace {

/// The focal length and the centre of a rectified image.
struct RectifiedView {
  double focal;
  Vector2 centre;
};

/// Returns the rotation by an angle about an axis of any length.
Matrix3 turn_by(const Vector3& axis, double angle) {
  const double length = std::hypot(axis[0], axis[1], axis[2]);
  if (length == 0) return identity_matrix;
  return rotation_about(
      {axis[0] * angle / length, axis[1] * angle / length, axis[2] * angle / length});
}

Matrix3 half_of_rotation(Matrix3 r) {
  // These steps converge on the rotation that is nearest to a matrix of rounded numbers.
  for (int step = 0; step < 4; ++step) {
    const Matrix3 other = matrix_transpose(matrix_inverse(r));
    for (int i = 0; i < 9; ++i) r[i] = (r[i] + other[i]) / 2;
  }
  const Vector3 axis{r[7] - r[5], r[2] - r[6], r[3] - r[1]};
  const double angle = std::atan2(std::hypot(axis[0], axis[1], axis[2]), r[0] + r[4] + r[8] - 1);
  if (angle > M_PI - 1e-5) throw InputError("the stereo pair's rotation is exactly half a turn.");
  return turn_by(axis, angle / 2);
}

/// Four pixels as the turned camera sees them at a focal length of 1.
struct TurnedOutline {
  Vector2 mean{};
  Vector2 low{HUGE_VAL, HUGE_VAL};
  Vector2 high{-HUGE_VAL, -HUGE_VAL};
};

std::optional<TurnedOutline> turned_outline(const Calibration& camera, const Matrix3& turn,
                                            const std::array<Vector2, 4>& pixels) {
  TurnedOutline outline;
  for (const Vector2& pixel : pixels) {
    const std::optional<Vector3> ray = ray_of_pixel(camera, pixel);
    if (!ray) return std::nullopt;
    const Vector3 turned = matrix_times(turn, *ray);
    for (int i = 0; i < 2; ++i) {
      const double at = turned[i] / turned[2];
      outline.mean[i] += at / 4;
      outline.low[i] = std::min(outline.low[i], at);
      outline.high[i] = std::max(outline.high[i], at);
    }
  }
  return outline;
}

/// Centres the image's corners.
std::optional<RectifiedView> pinhole_view(const Calibration& camera, const Matrix3& turn, Size size,
                                          double focal) {
  const double x = size.width - 1.0;
  const double y = size.height - 1.0;
  const auto outline = turned_outline(camera, turn, {{{0, 0}, {x, 0}, {0, y}, {x, y}}});
  if (!outline) return std::nullopt;
  return RectifiedView{focal, {x / 2 - focal * outline->mean[0], y / 2 - focal * outline->mean[1]}};
}

/// Centres the middles of the image's edges, and zooms until the nearest is on the result's edge.
std::optional<RectifiedView> fisheye_view(const Calibration& camera, const Matrix3& turn,
                                          Size size) {
  const Vector2 end{1.0 * size.width, 1.0 * size.height};
  const double x = std::floor(end[0] / 2);
  const double y = std::floor(end[1] / 2);
  const auto outline = turned_outline(camera, turn, {{{x, 0}, {end[0], y}, {x, end[1]}, {0, y}}});
  if (!outline) return std::nullopt;
  const auto& [mean, low, high] = *outline;
  double focal = 0;
  for (int i = 0; i < 2; ++i) {
    focal = std::max(focal, end[i] / 2 / std::min(mean[i] - low[i], high[i] - mean[i]));
  }
  return RectifiedView{focal * camera.fy / camera.fx,
                       {end[0] / 2 - focal * mean[0], end[1] / 2 - focal * mean[1]}};
}

/// Returns the view that both cameras share, so that a point at infinity has no disparity.
RectifiedView shared_view(std::array<Calibration, 2>& pair, const std::array<Matrix3, 2>& turns,
                          Size size, bool is_vertical) {
  const double focal = (is_vertical ? pair[0].fx + pair[1].fx : pair[0].fy + pair[1].fy) / 2;
  const auto view = [&](int i) {
    return pair[i].model == LensModel::fisheye ? fisheye_view(pair[i], turns[i], size)
                                               : pinhole_view(pair[i], turns[i], size, focal);
  };
  const auto warn = [&](const char* sentence) {
    for (Calibration& camera : pair) camera.warnings.emplace_back(sentence);
  };
  const std::optional<RectifiedView> a = view(0);
  const std::optional<RectifiedView> b = view(1);
  if (!a || !b) {
    warn(
        "the fisheye model does not reach the image's edges, where OpenCV's rectification fails. "
        "The rectified images keep the mean focal length, and are centred.");
    return {focal, {(size.width - 1) / 2.0, (size.height - 1) / 2.0}};
  }
  const RectifiedView both{std::min(a->focal, b->focal),
                           {(a->centre[0] + b->centre[0]) / 2, (a->centre[1] + b->centre[1]) / 2}};
  if (both.focal < focal / 5) {
    warn(
        "the lenses are so wide that the rectified images shrink the middle more than five times, "
        "as OpenCV's do. Give R1, R2, P1 and P2 to choose a narrower view.");
  }
  return both;
}

Size size_of_pair(const Calibration& left, const Calibration& right) {
  if (!left.size || !right.size) {
    throw InputError("rectifying from R and T needs the images' size. Give the size.");
  }
  if (*left.size != *right.size || left.model != right.model) {
    throw InputError("rectifying from R and T needs cameras of the same size and lens model.");
  }
  require_valid_lens(left);
  require_valid_lens(right);
  return *left.size;
}

}  // namespace
}  // namespace detail

std::array<Calibration, 2> stereo_rectify(const Calibration& left, const Calibration& right,
                                          const std::array<double, 9>& rotation,
                                          const std::array<double, 3>& translation) {
  using namespace detail;
  const Size size = size_of_pair(left, right);
  if (!is_rotation(rotation)) throw InputError("the stereo pair's R is not a rotation matrix.");
  const double baseline = std::hypot(translation[0], translation[1], translation[2]);
  if (!std::isnormal(baseline)) {
    throw InputError("the stereo pair's T must be finite, and cannot be zero.");
  }

  // Each camera turns halfway to the other. Then both turn until the baseline lies along an axis.
  const Matrix3 half = half_of_rotation(rotation);
  const Vector3 t = matrix_times(matrix_transpose(half), translation);
  const bool is_vertical = left.model == LensModel::pinhole && std::abs(t[0]) <= std::abs(t[1]);
  const int axis = is_vertical ? 1 : 0;
  const double sign = t[axis] > 0 ? 1 : -1;
  const Vector3 normal =
      is_vertical ? Vector3{-t[2] * sign, 0, t[0] * sign} : Vector3{0, t[2] * sign, -t[1] * sign};
  const Matrix3 level = turn_by(normal, std::acos(std::min(std::abs(t[axis]) / baseline, 1.0)));
  const std::array turns{matrix_product(level, half),
                         matrix_product(level, matrix_transpose(half))};

  std::array pair{left, right};
  const auto [focal, centre] = shared_view(pair, turns, size, is_vertical);
  for (int i = 0; i < 2; ++i) {
    Rectification view{turns[i], {focal, 0, centre[0], 0, 0, focal, centre[1], 0, 0, 0, 1, 0}};
    if (i == 1) view.projection[4 * axis + 3] = focal * sign * baseline;
    pair[i].rectification = view;
    require_valid_lens(pair[i]);
  }
  return pair;
}

}  // namespace cugrab
