#include "cugrab/convert.hpp"

#include "map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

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

PixelFormat converted_format(PixelFormat format, SampleType type) {
  const bool is_colour = channels(format) == 3;
  if (type == SampleType::f32) return is_colour ? PixelFormat::rgb32f : PixelFormat::mono32f;
  const FormatTraits own = traits(format);
  const Family kept = own.family == Family::bayer ? Family::bayer : Family::mono;
  return format_holding(is_colour ? Family::rgb : kept, type == SampleType::u8 ? 8 : 16, own.order);
}

Prepared prepare_conversion(PixelFormat in, PixelFormat out) {
  if (traits(in).family == Family::real) {
    return by_sample(out, [&](auto to) {
      return prepare_samples<float, decltype(to)>(FromReal{max_sample(out)}, in);
    });
  }
  return by_sample(in, [&](auto from) {
    using From = decltype(from);
    if (traits(out).family == Family::real) {
      return prepare_samples<From, float>(ToReal{static_cast<float>(max_sample(in))}, in);
    }
    const Rescale rescale{(static_cast<std::uint64_t>(max_sample(out)) << 40U) / max_sample(in),
                          max_sample(in)};
    return by_sample(out,
                     [&](auto to) { return prepare_samples<From, decltype(to)>(rescale, in); });
  });
}

Plan plan_convert(const ImageSpec& in, SampleType type) {
  require_format("convert", in, {Family::mono, Family::bayer, Family::rgb, Family::real});
  const PixelFormat format = converted_format(in.format, type);
  if (format == in.format) return plan_copy(in);
  return {{in.size, format}, prepare_conversion(in.format, format)};
}

}  // namespace
}  // namespace detail

Convert::Convert(const Device& device, const ImageSpec& in, SampleType type)
    : Operation("convert", device, in, detail::plan_convert(in, type)) {}

}  // namespace cugrab
