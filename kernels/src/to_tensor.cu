#include "cugrab/to_tensor.hpp"

#include <cmath>
#include <limits>

#include "map_kernel.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace cugrab {
namespace detail {
namespace {

/// The nearest half float, with ties to even.
CUGRAB_HOST_DEVICE std::uint16_t half_bits(float value) {
#ifdef __CUDA_ARCH__
  return __half_as_ushort(__float2half_rn(value));
#else
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  const float size = std::fabs(value);
  if (size >= 65520) return static_cast<std::uint16_t>(sign | 0x7C00U);
  const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
  // A carry out of the fraction lands in the exponent, where it belongs.
  const auto steps = static_cast<unsigned>(std::lrint(std::ldexp(size, 10 - exponent)));
  return static_cast<std::uint16_t>(sign | ((static_cast<unsigned>(exponent + 14) << 10U) + steps));
#endif
}

/// `Number` is float, or std::uint16_t for a half float's bits.
template <class Pixel, class Number, bool planar>
struct Normalize : PixelMap<8 * Pixel::channels * sizeof(typename Pixel::Sample),
                            8 * (planar ? 1 : Pixel::channels) * sizeof(Number)> {
  static constexpr int channels = Pixel::channels;
  static constexpr int planes = planar ? channels : 1;

  float factors[3];
  float offsets[3];
  bool reversed;

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    const auto at = [&](int c) {
      return in.template get<typename Pixel::Sample>(from * channels + c);
    };
    CUGRAB_UNROLL
    for (int c = 0; c < channels; ++c) {
      const float value =
          static_cast<float>(reversed ? at(channels - 1 - c) : at(c)) * factors[c] + offsets[c];
      Number number{};
      if constexpr (std::is_same_v<Number, float>) {
        number = value;
      } else {
        number = half_bits(value);
      }
      if constexpr (planes > 1) {
        out[c].put(to, number);
      } else {
        out.put(to * channels + c, number);
      }
    }
  }
};

template <class Map>
Prepared prepare_normalize(PixelFormat format, const TensorOptions& options) {
  constexpr double largest = 1e9;
  const double scale = options.scale.value_or(1.0 / max_sample(format));
  require_range("tensor", "a scale", scale, -largest, largest);
  Map map{{}, {}, {}, options.order == ChannelOrder::bgr};
  for (int c = 0; c < Map::channels; ++c) {
    require_range("tensor", "a mean", options.mean[c], -largest, largest);
    require_range("tensor", "a deviation", options.deviation[c], 1 / largest, largest);
    map.factors[c] = static_cast<float>(scale / options.deviation[c]);
    map.offsets[c] = static_cast<float>(-options.mean[c] / options.deviation[c]);
  }
  return prepare_map(map);
}

Prepared prepare_tensor(const ImageSpec& in, const TensorOptions& options) {
  require_format("tensor", in, {Family::mono, Family::rgb});
  return by_pixel(in.format, [&](auto pixel) {
    using Pixel = decltype(pixel);
    const auto with = [&](auto number) {
      using Number = decltype(number);
      return options.layout == TensorLayout::nchw
                 ? prepare_normalize<Normalize<Pixel, Number, (Pixel::channels > 1)>>(in.format,
                                                                                      options)
                 : prepare_normalize<Normalize<Pixel, Number, false>>(in.format, options);
    };
    return options.type == TensorType::f32 ? with(float{}) : with(std::uint16_t{});
  });
}

}  // namespace
}  // namespace detail

ToTensor::ToTensor(const Device& device, const ImageSpec& in, const TensorOptions& options)
    : launcher_("tensor", device, in, detail::prepare_tensor(in, options)),
      output_{in.size, channels(in.format), options.layout, options.type} {}

void ToTensor::operator()(const InputImage& in, Tensor& out, OptionalStream stream) const {
  launcher_.with_stream(in, stream, [&](Stream& on) {
    if (out.spec() != output_) {
      throw InputError("tensor of a " + to_string(launcher_.input()) + " image needs a " +
                       to_string(output_) + " output, not " + to_string(out.spec()) + ".");
    }
    launcher_.require_device(out.device());
    const Size size = output_.size;
    const int rows = size.height * (output_.layout == TensorLayout::nchw ? output_.channels : 1);
    launcher_.enqueue(
        in,
        {static_cast<std::uint8_t*>(out.on(on, Access::write)),
         static_cast<std::ptrdiff_t>(output_.size_bytes()) / rows, size.width, size.height},
        on);
  });
}

}  // namespace cugrab
