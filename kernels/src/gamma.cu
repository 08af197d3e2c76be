#include "cugrab/gamma.hpp"

#include <cmath>

#include "map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

struct LookUp : PixelMap<8, 8> {
  static constexpr bool holds_table = true;

  std::uint32_t table[64];

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    out.put(to, reinterpret_cast<const std::uint8_t*>(table)[in.template get<std::uint8_t>(from)]);
  }
};

/// A table of deep samples would not fit the kernel's arguments, and the two devices' own `powf`
/// differ. These polynomials, fitted at Chebyshev's nodes, are good to a few parts in ten million.
struct Power {
  float exponent;
  float reciprocal_maximum;
  int maximum;

  CUGRAB_HOST_DEVICE int operator()(int sample) const {
    const float power = exp2(exponent * log2(static_cast<float>(sample) * reciprocal_maximum));
    return sample == 0 ? 0 : round_sample(power * static_cast<float>(maximum), maximum);
  }

 private:
  static CUGRAB_HOST_DEVICE float log2(float x) {
    constexpr int root_half = 0x3F3504F3;
    const int whole = (same_bits<int>(x) - root_half) >> 23;
    const float t = same_bits<float>(same_bits<int>(x) - whole * (1 << 23)) - 1;
    constexpr float series[] = {-0.142759734F, 0.232652579F, -0.249271822F, 0.287288882F,
                                -0.360225182F, 0.480916708F, -0.721352931F, 1.44269499F};
    float sum = 0;
    CUGRAB_UNROLL
    for (const float term : series) sum = fmaf(sum, t, term);
    return fmaf(sum, t, static_cast<float>(whole));
  }

  static CUGRAB_HOST_DEVICE float exp2(float x) {
    constexpr float rounder = 12582912;  // Adding it leaves the nearest integer in the low bits.
    const float bounded = fminf(fmaxf(x, -100), 1);
    const float raised = bounded + rounder;
    const float t = bounded - (raised - rounder);
    constexpr float series[] = {0.00133908634F, 0.00967603192F, 0.0555035711F,
                                0.240221075F,   0.693147188F,   1.00000008F};
    float sum = 0;
    CUGRAB_UNROLL
    for (const float term : series) sum = fmaf(sum, t, term);
    return same_bits<float>(same_bits<unsigned>(sum) + (same_bits<unsigned>(raised) << 23U));
  }
};

Plan plan_gamma(const ImageSpec& in, double value) {
  require_format("gamma", in, {Family::mono, Family::rgb});
  require_range("gamma", "a value", value, 0.01, 100);
  const int maximum = max_sample(in.format);
  if (maximum > 255) {
    const Power power{static_cast<float>(1 / value), 1 / static_cast<float>(maximum), maximum};
    return {in, prepare_samples<std::uint16_t>(power, in.format)};
  }
  LookUp look_up{};
  for (unsigned sample = 0; sample < 256; ++sample) {
    const auto level = std::lround(255 * std::pow(sample / 255.0, 1 / value));
    look_up.table[sample / 4] |= static_cast<std::uint32_t>(level) << sample % 4 * 8;
  }
  return {in, prepare_map(look_up, channels(in.format))};
}

}  // namespace
}  // namespace detail

Gamma::Gamma(const Device& device, const ImageSpec& in, double value)
    : Operation("gamma", device, in, detail::plan_gamma(in, value)) {}

}  // namespace cugrab
