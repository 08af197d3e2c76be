#include "cugrab/convert.hpp"

#include "map_kernel.hpp"
#include "pixel/levels.hpp"

namespace cugrab {
namespace detail {
namespace {

PixelFormat converted_format(PixelFormat format, SampleType type) {
  const bool is_colour = channels(format) == 3;
  if (type == SampleType::f32) return is_colour ? PixelFormat::rgb32f : PixelFormat::mono32f;
  const FormatTraits own = traits(format);
  const Family kept = own.family == Family::bayer ? Family::bayer : Family::mono;
  return format_holding(is_colour ? Family::rgb : kept, type == SampleType::u8 ? 8 : 16, own.order);
}

template <class In, class Out>
using RescaleMap = SampleMap<In, Out, Rescale>;

/// Rescales without products of 64 bits, which vector instructions lack. The factor is split into a
/// whole number and a fraction. Between any two depths, the fraction's product is either small or
/// far from a tie, so a float rounds it as the exact quotient does.
template <class In, class Out>
class SplitRescale : public PixelMap<8 * sizeof(In), 8 * sizeof(Out)> {
 public:
  explicit SplitRescale(const RescaleMap<In, Out>& map)
      : maximum_(static_cast<In>(map.function.in_maximum)),
        whole_(static_cast<Out>(out_maximum / maximum_)),
        fraction_(static_cast<float>(out_maximum % maximum_) / static_cast<float>(maximum_)) {}

  CUGRAB_HOST_DEVICE void operator()(const RowBytes& in, int from, RowBytes& out, int to) const {
    const In given = in.get<In>(from);
    const In sample = given < maximum_ ? given : maximum_;
    const int whole = sizeof(Out) == 1 ? 0 : whole_ * sample;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the product is not negative, and is no tie.
    const auto part = static_cast<int>(static_cast<float>(sample) * fraction_ + 0.5F);
    out.put(to, static_cast<Out>(whole + (sizeof(In) == 1 ? 0 : part)));
  }

 private:
  static constexpr int out_maximum = static_cast<Out>(-1);

  In maximum_;
  Out whole_;
  float fraction_;
};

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
    return by_sample(out, [&](auto to) {
      using Map = RescaleMap<From, decltype(to)>;
      return prepare_map<Map, SplitRescale<From, decltype(to)>>({{}, rescale}, channels(in),
                                                                Curve::cheap);
    });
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

detail::StageDef detail::convert_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Convert>(values.choice<SampleType>("bits"));
  };
  return {"convert",
          "Changes the bit depth, and rescales the full range. The range of floats is 0 to 1.",
          "Mono, Bayer, RGB, float",
          Convert::takes,
          {choice_option("bits", {"8", "16", "f32"}, "Sets the type of the result's samples.")},
          bind};
}

}  // namespace cugrab
