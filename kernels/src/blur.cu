#include "cugrab/blur.hpp"

#include <cmath>

#include "box_filter.hpp"
#include "checks.hpp"
#include "gaussian_filter.hpp"
#include "pixel/blur.hpp"
#include "window_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

/// The weights run from the middle tap outwards.
using Weights = std::array<double, max_blur_radius + 1>;

Weights gaussian_weights(int radius, double sigma) {
  // Without a sigma, OpenCV has the small sizes in a table, in 256ths.
  constexpr std::array<std::array<int, 5>, 5> usual{
      {{256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}}};
  const bool is_usual = sigma == 0 && radius < static_cast<int>(usual.size());
  if (sigma == 0) sigma = 0.3 * (radius - 1) + 0.8;
  Weights weights{};
  double total = 0;
  for (int i = 0; i <= radius; ++i) {
    weights[i] = is_usual ? usual[radius][i] : std::exp(-0.5 * (i / sigma) * (i / sigma));
    total += i == 0 ? weights[i] : 2 * weights[i];
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Rounds the weights as OpenCV does for 8 bits. They become 256ths, and each weight's rounding
/// error passes to the next weight inwards.
Weights coarsened(Weights weights, int radius) {
  double error = 0;
  weights[0] = 1;
  for (int i = radius; i > 0; --i) {
    const double exact = weights[i] + error;
    weights[i] = std::nearbyint(exact * 256) / 256;
    error = exact - weights[i];
    weights[0] -= 2 * weights[i];
  }
  return weights;
}

Prepared prepare_gaussian(PixelFormat format, const BlurOptions& options) {
  // A smaller weight changes no result, and its products would underflow on only one device.
  constexpr double least_weight = 1e-12;
  const int radius = options.size / 2;
  Weights weights = gaussian_weights(radius, options.sigma);
  if (bit_depth(format) == 8) weights = coarsened(weights, radius);
  TapWeights taps{};
  for (int i = 0; i <= radius && i < static_cast<int>(weights.size()); ++i) {
    taps.of[radius - i] = taps.of[radius + i] =
        weights[i] < least_weight ? 0 : static_cast<float>(weights[i]);
  }
  const Prepared kernel = by_sample(format, [&](auto sample) {
    return prepare(
        GaussianKernel<decltype(sample)>{channels(format), radius, max_sample(format), taps});
  });
  return with_halo(with_mapping(kernel, PointMapping{}), radius);
}

/// Small filters of one channel have a kernel that reads each byte once.
template <class Sample>
Prepared prepare_small(int maximum, const BlurOptions& options) {
  const bool is_box = options.kind == BlurKind::box;
  if (options.size == 3) {
    Prepared kernel = is_box ? prepare_window<Sample, ThreeTaps<1>>(maximum)
                             : prepare_window<Sample, ThreeTaps<2>>(maximum);
    // `Pipeline::set` may change this size to a larger one, which a fused kernel could not follow.
    kernel.fusion = {};
    return kernel;
  }
  return is_box ? prepare_window<Sample, FiveTaps<1, 1>>(maximum)
                : prepare_window<Sample, FiveTaps<4, 6>>(maximum);
}

Plan plan_blur(const ImageSpec& in, const BlurOptions& options) {
  require_format("blur", in, {Family::mono, Family::rgb});
  require_odd_size("blur", "size", options.size, 1, 2 * max_blur_radius + 1);
  require_range("blur", "a sigma", options.sigma, 0, 1000);
  const bool is_box = options.kind == BlurKind::box;
  if (is_box && options.sigma != 0) {
    throw InputError("a box blur has no sigma. Leave it out, or blur with a Gaussian.");
  }
  if (options.size == 1) return {in, prepare_gaussian(in.format, {3, BlurKind::gaussian, 0.01})};
  if (options.size > 5 || options.sigma != 0 || channels(in.format) != 1) {
    return {in, is_box ? prepare_box_filter(in.format, options.size)
                       : prepare_gaussian(in.format, options)};
  }
  return {in, by_sample(in.format, [&](auto sample) {
            return prepare_small<decltype(sample)>(max_sample(in.format), options);
          })};
}

}  // namespace
}  // namespace detail

Blur::Blur(const Device& device, const ImageSpec& in, const BlurOptions& options)
    : Operation("blur", device, in,
                detail::with_options(
                    detail::plan_blur(in, options),
                    {{{"size", static_cast<double>(options.size)},
                      {"sigma", options.sigma},
                      {"kind", 0, options.kind == BlurKind::box ? "box" : "gaussian"}}})) {}

detail::StageDef detail::blur_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Blur>(
        BlurOptions{values.integer("size"), values.choice<BlurKind>("kind"), values.real("sigma")});
  };
  return {"blur",
          "Smooths an image, with OpenCV's coefficients.",
          "Mono, RGB",
          Blur::takes,
          {integer_option("size", "Sets the filter's width, which is odd and from 1 to 31.")
               .such_as("5"),
           choice_option("kind", {"gaussian", "box"}, "Chooses the filter.").by_default("gaussian"),
           real_option(
               "sigma",
               "Sets the Gaussian's standard deviation in pixels. At 0 it follows from the size.")
               .by_default("0")},
          bind};
}

}  // namespace cugrab
