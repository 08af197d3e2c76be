#pragma once

#include "pixel/pixel_map.hpp"
#include "pixel/powers.hpp"

// These functions map one sample to another, for convert, threshold and gamma.
namespace cugrab::detail {

/// With 40 bits of fraction, every sample rounds as the exact quotient does.
struct Rescale {
  std::uint64_t factor;
  int in_maximum;

  CUGRAB_HOST_DEVICE unsigned operator()(int sample) const {
    const auto bounded = static_cast<unsigned>(smaller(sample, in_maximum));
    return static_cast<unsigned>((factor * bounded + (std::uint64_t{1} << 39U)) >> 40U);
  }
};

struct ToReal {
  float in_maximum;

  CUGRAB_HOST_DEVICE float operator()(int sample) const {
    return static_cast<float>(sample) / in_maximum;
  }
};

struct FromReal {
  int maximum;

  CUGRAB_HOST_DEVICE int operator()(float value) const {
    return round_sample(value * static_cast<float>(maximum), maximum);
  }
};

struct Above {
  int value;
  int above;
  int otherwise;

  CUGRAB_HOST_DEVICE int operator()(int sample) const { return sample > value ? above : otherwise; }

#ifndef __CUDA_ARCH__
  /// A comparison in the sample's own type lets a vector hold more samples.
  template <class Sample>
  CUGRAB_HOST_DEVICE Sample operator()(Sample sample) const {
    return static_cast<Sample>(sample > static_cast<Sample>(value) ? above : otherwise);
  }
#endif
};

struct LookUp : PixelMap<8, 8> {
  static constexpr bool holds_table = true;

  std::uint32_t table[64];

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    out.put(to, reinterpret_cast<const std::uint8_t*>(table)[in.template get<std::uint8_t>(from)]);
  }
};

/// Computes gamma for samples of more than 8 bits, whose table would not fit in the kernel's
/// arguments.
struct Power {
  float exponent;
  float reciprocal_maximum;
  int maximum;
  // The result is gain * power + offset. Samples up to the knee are multiplied by the slope
  // instead.
  float gain;
  float offset;
  int knee;
  float slope;

  CUGRAB_HOST_DEVICE int operator()(int sample) const {
    const auto level = static_cast<float>(sample);
    const float power = power_of_two(exponent * binary_log(level * reciprocal_maximum));
    const int result =
        round_sample(sample <= knee ? level * slope : fmaf(power, gain, offset), maximum);
    return sample >= maximum ? maximum : result;
  }
};

}  // namespace cugrab::detail
