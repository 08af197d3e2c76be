#include "cugrab/colour.hpp"

#include <cmath>

#include "map_kernel.hpp"
#include "pixel/colour.hpp"

namespace cugrab {
namespace detail {
namespace {

constexpr double max_factor = 32;

template <bool mixes>
Plan plan_mix(const char* name, const ImageSpec& in, const ColourMatrix& values) {
  constexpr double lowest = mixes ? -max_factor : 0;
  require_format(name, in, {Family::rgb});
  for (const double value : values) require_range(name, "factors", value, lowest, max_factor);
  return {in, by_sample(in.format, [&](auto sample) {
            Mix<decltype(sample), mixes> mix{{}, {}, max_sample(in.format)};
            for (std::size_t i = 0; i < values.size(); ++i) {
              mix.factors[i] =
                  static_cast<std::int32_t>(std::lround(std::ldexp(values[i], mix.fraction_bits)));
            }
            return prepare_map(mix);
          })};
}

}  // namespace
}  // namespace detail

Balance::Balance(const Device& device, const ImageSpec& in, const Gains& gains)
    : Operation("balance", device, in,
                detail::plan_mix<false>("balance", in,
                                        {gains.red, 0, 0, 0, gains.green, 0, 0, 0, gains.blue})) {}

Matrix::Matrix(const Device& device, const ImageSpec& in, const ColourMatrix& values)
    : Operation("matrix", device, in, detail::plan_mix<true>("matrix", in, values)) {}

}  // namespace cugrab
