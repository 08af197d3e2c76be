#include "cugrab/gamma.hpp"

#include <cmath>

#include "map_kernel.hpp"
#include "pixel/levels.hpp"

namespace cugrab {
namespace detail {
namespace {

/// A power with a straight part near black. All its numbers are fractions of the maximum.
struct TransferCurve {
  double value;
  double offset = 0;
  double knee = 0;
  double slope = 0;
};

constexpr TransferCurve srgb_curve{2.4, 0.055, 0.0031308, 12.92};

Plan plan_gamma(const ImageSpec& in, const TransferCurve& curve) {
  require_format("gamma", in, {Family::mono, Family::rgb});
  require_range("gamma", "a value", curve.value, 0.01, 100);
  const int maximum = max_sample(in.format);
  if (maximum > 255) {
    const Power power{static_cast<float>(1 / curve.value),
                      1 / static_cast<float>(maximum),
                      maximum,
                      static_cast<float>((1 + curve.offset) * maximum),
                      static_cast<float>(-curve.offset * maximum),
                      static_cast<int>(curve.knee * maximum),
                      static_cast<float>(curve.slope)};
    return {in, prepare_samples<std::uint16_t>(power, in.format, Curve::costly)};
  }
  LookUp look_up{};
  for (unsigned sample = 0; sample < 256; ++sample) {
    const double linear = sample / 255.0;
    const double level =
        linear <= curve.knee
            ? linear * curve.slope
            : (1 + curve.offset) * std::pow(linear, 1 / curve.value) - curve.offset;
    look_up.table[sample / 4] |= static_cast<std::uint32_t>(std::lround(255 * level))
                                 << sample % 4 * 8;
  }
  return {in, prepare_map(look_up, channels(in.format))};
}

}  // namespace
}  // namespace detail

Gamma::Gamma(const Device& device, const ImageSpec& in, double value)
    : Operation("gamma", device, in, detail::plan_gamma(in, {value})) {}

Gamma::Gamma(const Device& device, const ImageSpec& in, GammaCurve /*curve*/)
    : Operation("gamma", device, in, detail::plan_gamma(in, detail::srgb_curve)) {}

detail::StageDef detail::gamma_stage() {
  const auto bind = [](const OptionValues& values) {
    return values.is_word("value") ? bind_operation<Gamma>(GammaCurve::srgb)
                                   : bind_operation<Gamma>(values.real("value"));
  };
  return {"gamma",
          "Applies gamma correction. Each sample, as a fraction of the maximum, is raised to the "
          "power 1 / value.",
          "Mono, RGB",
          Gamma::takes,
          {real_option("value",
                       "Sets the gamma, from 0.01 to 100. Values above 1 brighten. The word srgb "
                       "encodes linear light with the sRGB curve.")
               .or_word("srgb")
               .such_as("2.2")},
          bind};
}

}  // namespace cugrab
