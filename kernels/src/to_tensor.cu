#include "cugrab/to_tensor.hpp"

#include "map_kernel.hpp"
#include "pixel/tensor.hpp"

namespace cugrab {
namespace detail {
namespace {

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
    launcher_.enqueue(in, detail::as_plane(out.on(on, Access::write), output_), on);
  });
}

}  // namespace cugrab
