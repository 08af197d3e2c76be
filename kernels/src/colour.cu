#include "cugrab/colour.hpp"

#include <cmath>

#include "colour_readers.hpp"
#include "map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

constexpr double max_factor = 32;

template <class Sample>
struct Mix : PixelMap<24 * sizeof(Sample), 24 * sizeof(Sample)> {
  // With these, a sum is within a hundredth of a level and cannot overflow.
  using Sum = std::conditional_t<sizeof(Sample) == 1, std::int32_t, std::int64_t>;
  static constexpr int fraction_bits = sizeof(Sample) == 1 ? 16 : 24;

  std::int32_t factors[9];
  int maximum;

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    const Colour c = InterleavedReader<Sample, 3>::colour(in, from);
    const auto mix = [&](int first) {
      const Sum sum = Sum{factors[first]} * c.red + Sum{factors[first + 1]} * c.green +
                      Sum{factors[first + 2]} * c.blue + (1 << (fraction_bits - 1));
      return clamp(static_cast<int>(sum >> fraction_bits), 0, sizeof(Sample) == 1 ? 255 : maximum);
    };
    put_colour<Sample>(out, to, {mix(0), mix(3), mix(6)});
  }
};

Plan plan_mix(const char* name, const ImageSpec& in, const ColourMatrix& values, double lowest) {
  require_format(name, in, {Family::rgb});
  for (const double value : values) require_range(name, "factors", value, lowest, max_factor);
  return {in, by_sample(in.format, [&](auto sample) {
            Mix<decltype(sample)> mix{{}, {}, max_sample(in.format)};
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
                detail::plan_mix("balance", in,
                                 {gains.red, 0, 0, 0, gains.green, 0, 0, 0, gains.blue}, 0)) {}

Matrix::Matrix(const Device& device, const ImageSpec& in, const ColourMatrix& values)
    : Operation("matrix", device, in, detail::plan_mix("matrix", in, values, -detail::max_factor)) {
}

}  // namespace cugrab
