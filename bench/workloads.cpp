#include "workloads.hpp"

#include <memory>

#include "cugrab/cugrab.hpp"

namespace cugrab::app::benchmarks {
namespace {

Run as_run(const Operation& operation) {
  return {operation.input(), operation.output(), operation};
}

template <class Class, class... Options>
auto of(PixelFormat format, Options... options) {
  return [=](const Device& device, Size size) {
    return as_run(Class(device, {size, format}, options...));
  };
}

/// Prepares a resize by the factors that turn 4096x3000 into 1920x1080.
auto shrink(Filter filter) {
  return [=](const Device& device, Size size) {
    const Size smaller{size.width * 15 / 32, size.height * 9 / 25};
    return as_run(Resize(device, {size, PixelFormat::mono8}, {smaller, filter}));
  };
}

Run undistortion(const Device& device, Size size) {
  return as_run(Undistort(device, {size, PixelFormat::mono8}, barrel_lens(size)));
}

Run statistics(const Device& device, Size size) {
  const ImageSpec in{size, PixelFormat::mono8};
  return {in,
          {{1, 1}, PixelFormat::mono8},
          [stats = Stats(device, in), result = std::make_shared<StatsResult>(device)](
              const ImageView& image, const ImageView& /*out*/, Stream& stream) {
            stats(image, *result, stream);
          }};
}

}  // namespace

std::vector<Workload> workloads() {
  using F = PixelFormat;
  const auto method = [](DemosaicMethod chosen) {
    return of<Demosaic>(F::bayer_rg8, DemosaicOptions{chosen});
  };
  const ColourMatrix mix{1.6, -0.4, -0.2, -0.3, 1.5, -0.2, -0.1, -0.5, 1.6};
  return {
      {"sobel", of<Sobel>(F::mono8), NppCall::sobel},
      {"malvar", method(DemosaicMethod::malvar), NppCall::demosaic, false, true},
      {"bilinear", method(DemosaicMethod::bilinear), {}, false, true},
      {"best", method(DemosaicMethod::best)},
      {"gray", of<Gray>(F::rgb8), NppCall::gray, true},
      {"YUV to RGB", of<Rgb>(F::yuv422_yuyv), NppCall::yuv, true},
      {"flip", of<Flip>(F::mono8, Axis::x), NppCall::flip},
      {"bilinear resize", shrink(Filter::bilinear), NppCall::bilinear},
      {"area resize", shrink(Filter::area), NppCall::area},
      {"box", of<Blur>(F::mono8, BlurOptions{5, BlurKind::box}), NppCall::box, false, true},
      {"Gaussian", of<Blur>(F::mono8, BlurOptions{5}), NppCall::gaussian, false, true},
      {"threshold", of<Threshold>(F::mono8, 100), NppCall::threshold},
      {"balance", of<Balance>(F::rgb8, Gains{1.8, 1, 1.4}), {}, true},
      {"matrix", of<Matrix>(F::rgb8, mix), NppCall::matrix, true},
      {"gamma", of<Gamma>(F::rgb8, 2.2), NppCall::gamma, true},
      {"undistort", undistortion, NppCall::remap},
      {"stats", statistics, NppCall::histogram},
      {"unpack 10p", of<Unpack>(F::mono10p), {}, true, true},
      {"unpack 12p", of<Unpack>(F::mono12p), {}, true, true},
      {"unpack 12Packed", of<Unpack>(F::mono12_packed), {}, true, true},
      {"convert 16 to 8", of<Convert>(F::mono16, SampleType::u8), {}, true},
      {"convert 8 to f32", of<Convert>(F::mono8, SampleType::f32), {}, true},
  };
}

Calibration barrel_lens(Size size) {
  const double width = size.width;
  return {size, width, width, width / 2, size.height / 2.0, {-0.2}};
}

std::vector<float> distortion_map(Size size) {
  const Calibration lens = barrel_lens(size);
  const std::size_t pixels = static_cast<std::size_t>(size.width) * size.height;
  std::vector<float> map(2 * pixels);
  std::size_t at = 0;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, ++at) {
      const double dx = x - lens.cx;
      const double dy = y - lens.cy;
      const double factor = 1 + lens.distortion[0] * (dx * dx + dy * dy) / (lens.fx * lens.fy);
      map[at] = static_cast<float>(lens.cx + dx * factor);
      map[pixels + at] = static_cast<float>(lens.cy + dy * factor);
    }
  }
  return map;
}

}  // namespace cugrab::app::benchmarks
