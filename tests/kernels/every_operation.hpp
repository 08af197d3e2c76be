#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cugrab/cugrab.hpp"
#include "support/images.hpp"

namespace cugrab::test {

/// One way to prepare an operation, and the formats that reach each of its kernels.
struct Example {
  std::string name;
  std::vector<PixelFormat> formats;
  std::function<Operation(const Device&, const ImageSpec&)> prepare;
};

template <class Class, class... Options>
auto with(Options... options) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    return Class(device, in, options...);
  };
}

inline auto resizing(double across, double down, Filter filter, Fit fit = Fit::stretch) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    const Size size{static_cast<int>(in.size.width * across) + 1,
                    static_cast<int>(in.size.height * down) + 1};
    return Resize(device, in, {size, filter, fit, 114});
  };
}

inline auto undistorting(double k4) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    const double width = in.size.width;
    return Undistort(
        device, in,
        {{}, width, width, width / 2, in.size.height / 2.0, {0.3, 0.1, 0.01, -0.02, 0, k4}});
  };
}

inline Operation random_flatfield(const Device& device, const ImageSpec& in) {
  const Device cpu = Device::open("cpu");
  const Image dark = to_image(random_pixels(in.size, in.format, 2) / 16, in.format, cpu);
  const Image flat = to_image(random_pixels(in.size, in.format, 3), in.format, cpu);
  return Flatfield(device, in, dark.host(), flat.host());
}

inline Operation random_defects(const Device& device, const ImageSpec& in) {
  const cv::Mat marks = random_pixels(in.size, PixelFormat::mono8, 4) > 200;
  const Image map = to_image(marks, PixelFormat::mono8, Device::open("cpu"));
  return Defects(device, in, map.host());
}

inline Operation inner_crop(const Device& device, const ImageSpec& in) {
  return Crop(device, in, {1, 1, in.size.width - 1, in.size.height - 1});
}

inline std::vector<Example> every_operation() {
  using F = PixelFormat;
  const std::vector<F> pictures{F::mono8, F::mono12, F::rgb8, F::rgb16};
  const std::vector<F> plain{F::mono8, F::bayer_gb12, F::rgb8, F::rgb16};
  const std::vector<F> mosaics{F::bayer_rg8, F::bayer_gb8,  F::bayer_gr8,
                               F::bayer_bg8, F::bayer_bg12, F::bayer_gr16};
  const std::vector<F> colours{F::rgb8,        F::rgb12,       F::bgr8,  F::rgba8, F::bgra8,
                               F::yuv422_uyvy, F::yuv422_yuyv, F::mono8, F::mono12};
  const std::vector<F> numbers{F::mono8, F::mono12, F::rgb16, F::mono32f};
  const auto method = [](DemosaicMethod chosen) { return with<Demosaic>(DemosaicOptions{chosen}); };
  return {
      {"unpack",
       {F::mono10p, F::mono12p, F::mono10_packed, F::bayer_rg12_packed, big_endian(F::mono16),
        F::mono8},
       with<Unpack>()},
      {"malvar", mosaics, method(DemosaicMethod::malvar)},
      {"bilinear", mosaics, method(DemosaicMethod::bilinear)},
      {"best", mosaics, method(DemosaicMethod::best)},
      {"gray", colours, with<Gray>()},
      {"rgb", colours, with<Rgb>()},
      {"convert to 8", numbers, with<Convert>(SampleType::u8)},
      {"convert to 16", numbers, with<Convert>(SampleType::u16)},
      {"convert to f32", numbers, with<Convert>(SampleType::f32)},
      {"crop", plain, inner_crop},
      {"flip x", plain, with<Flip>(Axis::x)},
      {"flip y", plain, with<Flip>(Axis::y)},
      {"bilinear down", pictures, resizing(0.47, 0.36, Filter::bilinear)},
      {"bilinear up", pictures, resizing(1.3, 2, Filter::bilinear, Fit::letterbox)},
      {"area", pictures, resizing(0.47, 0.36, Filter::area)},
      {"area, far down", pictures, resizing(0.07, 0.2, Filter::area, Fit::corner)},
      {"nearest", pictures, resizing(0.7, 1.5, Filter::nearest)},
      {"Gaussian 5", pictures, with<Blur>(BlurOptions{5})},
      {"box 5", pictures, with<Blur>(BlurOptions{5, BlurKind::box})},
      {"Gaussian 31", pictures, with<Blur>(BlurOptions{31})},
      {"threshold", {F::mono8, F::mono12}, with<Threshold>(130)},
      {"flatfield", plain, random_flatfield},
      {"defects", plain, random_defects},
      {"balance", {F::rgb8, F::rgb12}, with<Balance>(Gains{1.8, 1, 0.4})},
      {"matrix",
       {F::rgb8, F::rgb16},
       with<Matrix>(ColourMatrix{1.6, -0.4, -0.2, -0.3, 1.5, -0.2, -0.1, -0.5, 1.6})},
      {"gamma", pictures, with<Gamma>(2.2)},
      {"map", plain, with<Map>("(x + y + c) % 2 ? sqrt(v * max) : pow(v, 0.9)")},
      {"undistort", pictures, undistorting(0)},
      {"undistort, rational", pictures, undistorting(0.2)},
  };
}

}  // namespace cugrab::test
