#include "cugrab/undistort.hpp"

#include "gather_kernel.hpp"
#include "lens_crop.hpp"
#include "lens_geometry.hpp"
#include "pixel/undistort.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Sampler>
Prepared prepare_lens(const Calibration& camera, Size size) {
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
                                d(3)},
                        Role::resample, 2, {0, 0, size.width, size.height});
}

/// Returns whether `Lens` can compute the positions, so that the kernel needs no table.
bool suits_formula(const Calibration& camera, BorderMode border) {
  return camera.model == LensModel::pinhole && !camera.rectification &&
         camera.thin_prism == std::array<double, 4>{} && camera.tilt == std::array<double, 2>{} &&
         border == BorderMode::replicate;
}

Prepared prepare_formula(const ImageSpec& in, const Calibration& camera) {
  const bool rational =
      camera.distortion[5] != 0 || camera.distortion[6] != 0 || camera.distortion[7] != 0;
  return by_pixel(in.format, [&](auto pixel) {
    using Pixel = decltype(pixel);
    return rational ? prepare_lens<Lens<Pixel, true>>(camera, in.size)
                    : prepare_lens<Lens<Pixel, false>>(camera, in.size);
  });
}

Plan plan_undistort(const Device& device, const ImageSpec& in, const Calibration& whole,
                    BorderMode border) {
  require_format("undistort", in, {Family::mono, Family::rgb});
  PrecedingCrop* crop = crop_to_follow(whole, in.size);
  const Calibration camera = crop != nullptr ? cropped(whole, crop->follow()) : whole;
  if (camera.size && *camera.size != in.size) {
    throw InputError("the calibration is for " + to_string(*camera.size) + " images, not " +
                     to_string(in.size) +
                     ". Undistort before resizing or turning the image, or calibrate again.");
  }
  require_valid_lens(camera);

  Plan plan{in, {}};
  if (suits_formula(camera, border)) {
    plan.kernel = prepare_formula(in, camera);
  } else {
    const std::vector<float> map = undistortion_map(camera, in.size);
    plan.kernel = plan_of(Remap(device, in, map.data(), in.size, border)).kernel;
  }
  plan.kernel.lens = LensUse{};
  if (!whole.size) plan.kernel.lens->centre = {whole.cx, whole.cy};
  return plan;
}

}  // namespace
}  // namespace detail

Undistort::Undistort(const Device& device, const ImageSpec& in, const Calibration& calibration,
                     BorderMode border)
    : Operation("undistort", device, in, detail::plan_undistort(device, in, calibration, border)) {}

}  // namespace cugrab
