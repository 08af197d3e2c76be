#include "cugrab/resize.hpp"

#include <algorithm>
#include <cmath>

#include "gather_kernel.hpp"
#include "pixel/resize.hpp"

namespace cugrab {
namespace detail {
namespace {

Plan plan_resize(const ImageSpec& in, const ResizeOptions& options) {
  require_format("resize", in, {Family::mono, Family::rgb});
  require_range("resize", "a fill", options.fill, 0, max_sample(in.format));
  const Rect picture = fitted(in.size, options);
  if (options.size == in.size) return plan_copy(in);
  const bool enlarges = picture.width > in.size.width || picture.height > in.size.height;
  const Scale across(in.size.width, picture.width, enlarges);
  const Scale down(in.size.height, picture.height, enlarges);
  const int widest = std::max(in.size.width / picture.width, in.size.height / picture.height) + 2;
  return {{options.size, in.format}, by_pixel(in.format, [&](auto pixel) {
            using Pixel = decltype(pixel);
            const auto with = [&](auto method, int taps) {
              return prepare_gather(
                  Resizer<Pixel, decltype(method)>{
                      {}, across, down, picture.x, picture.y, options.fill},
                  Role::resample, taps, picture);
            };
            if (options.filter == Filter::nearest) return with(Nearest<Pixel>{}, 1);
            if (options.filter == Filter::bilinear) return with(Linear<Pixel>{}, 2);
            using Small = SmallArea<Pixel>;
            return Small::suits(across) && Small::suits(down) ? with(Small{}, Small::taps)
                                                              : with(Area<Pixel>{}, widest);
          })};
}

}  // namespace
}  // namespace detail

Rect fitted(Size picture, const ResizeOptions& options) {
  const Size frame = options.size;
  detail::require_valid_size("the image", picture.width, picture.height);
  detail::require_valid_size("the result of resize", frame.width, frame.height);
  if (options.fit == Fit::stretch) return {0, 0, frame.width, frame.height};
  const double fitting = std::min(static_cast<double>(frame.width) / picture.width,
                                  static_cast<double>(frame.height) / picture.height);
  const double scale = options.enlarge ? fitting : std::min(fitting, 1.0);
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  const Size size{scaled(picture.width), scaled(picture.height)};
  if (options.fit == Fit::corner) return {0, 0, size.width, size.height};
  return {(frame.width - size.width) / 2, (frame.height - size.height) / 2, size.width,
          size.height};
}

Resize::Resize(const Device& device, const ImageSpec& in, const ResizeOptions& options)
    : Operation("resize", device, in, detail::plan_resize(in, options)) {}

}  // namespace cugrab
