#include "cugrab/undistort.hpp"

#include <cmath>

#include "bilinear.hpp"
#include "gather_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Working out where each pixel comes from is quicker than reading it from a map.
template <class Pixel, bool rational>
struct Lens : Pixel {
  using Between = Interpolation<Pixel>;

  struct AxisModel {
    float focal;
    float reciprocal_focal;
    float centre;
  };

  AxisModel across;
  AxisModel down;
  float k[6];
  float p1;
  float p2;

  [[nodiscard]] CUGRAB_HOST_DEVICE float column(const Planes& /*planes*/, int x) const {
    return (static_cast<float>(x) - across.centre) * across.reciprocal_focal;
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE float row(const Planes& /*planes*/, int y) const {
    return (static_cast<float>(y) - down.centre) * down.reciprocal_focal;
  }

  CUGRAB_HOST_DEVICE void pixel(const Planes& planes, float x, float y, int* samples) const {
    const float r2 = x * x + y * y;
    const auto series = [&](int first) {
      return fmaf(fmaf(fmaf(k[first + 2], r2, k[first + 1]), r2, k[first]), r2, 1);
    };
    // The tangential terms are p (r2 + 2 x x) + 2 p' x y, of which all but p r2 has the factor x.
    const float gain = (rational ? series(0) / series(3) : series(0)) + (2 * p2 * x + 2 * p1 * y);
    const Plane& in = planes.in;
    Between::sample(in, taps(across, fmaf(x, gain, p2 * r2), in.width),
                    taps(down, fmaf(y, gain, p1 * r2), in.height), samples);
  }

 private:
  static CUGRAB_HOST_DEVICE auto taps(const AxisModel& axis, float position, int count) {
    constexpr int bits = 11;
    constexpr float unit = 1 << bits;
    const float fine = fmaf(position, axis.focal * unit, fmaf(axis.centre, unit, 0.5F));
    const auto at = static_cast<int>(fminf(fmaxf(fine, 0), static_cast<float>(count - 1) * unit));
    const int whole = at >> bits;
    return typename Between::Taps{whole, smaller(whole + 1, count - 1),
                                  (at & ((1 << bits) - 1)) << (Between::fraction_bits - bits)};
  }
};

template <class Sampler>
Prepared prepare_lens(const Calibration& camera) {
  const auto axis = [](double focal, double centre) {
    return typename Sampler::AxisModel{static_cast<float>(focal), static_cast<float>(1 / focal),
                                       static_cast<float>(centre)};
  };
  const auto d = [&](int i) { return static_cast<float>(camera.distortion[i]); };
  return prepare_gather(Sampler{{},
                                axis(camera.fx, camera.cx),
                                axis(camera.fy, camera.cy),
                                {d(0), d(1), d(4), d(5), d(6), d(7)},
                                d(2),
                                d(3)});
}

Plan plan_undistort(const ImageSpec& in, const Calibration& camera) {
  constexpr double largest = 1e9;
  require_format("undistort", in, {Family::mono, Family::rgb});
  if (camera.size && *camera.size != in.size) {
    throw InputError("the calibration is for " + to_string(*camera.size) + " images, not " +
                     to_string(in.size) +
                     ". Undistort before cropping or resizing, or calibrate again.");
  }
  for (const double f : {camera.fx, camera.fy})
    require_range("undistort", "focal lengths", f, 0.001, largest);
  for (const double c : {camera.cx, camera.cy})
    require_range("undistort", "a centre", c, -largest, largest);
  for (const double d : camera.distortion)
    require_range("undistort", "coefficients", d, -largest, largest);

  const bool rational =
      camera.distortion[5] != 0 || camera.distortion[6] != 0 || camera.distortion[7] != 0;
  return {in, by_pixel(in.format, [&](auto pixel) {
            using Pixel = decltype(pixel);
            return rational ? prepare_lens<Lens<Pixel, true>>(camera)
                            : prepare_lens<Lens<Pixel, false>>(camera);
          })};
}

}  // namespace
}  // namespace detail

Undistort::Undistort(const Device& device, const ImageSpec& in, const Calibration& calibration)
    : Operation("undistort", device, in, detail::plan_undistort(in, calibration)) {}

}  // namespace cugrab
