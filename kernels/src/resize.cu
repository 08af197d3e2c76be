#include "cugrab/resize.hpp"

#include <algorithm>
#include <cmath>

#include "resize_kernel.hpp"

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
  const Prepared kernel = by_pixel(in.format, [&](auto pixel) {
    using Pixel = decltype(pixel);
    const auto with = [&](auto method, int taps) {
      using Sampler = Resizer<Pixel, decltype(method)>;
      const Sampler sampler{{}, across, down, picture.x, picture.y, options.fill};
      return prepare(ResizeKernel<Pixel, decltype(method)>{sampler},
                     {Role::resample, name_of<Sampler>, taps, picture});
    };
    if (options.filter == Filter::nearest) return with(Nearest<Pixel>{}, 1);
    if (options.filter == Filter::bilinear) return with(Linear<Pixel>{}, 2);
    using Small = SmallArea<Pixel>;
    return Small::suits(across) && Small::suits(down) ? with(Small{}, Small::taps)
                                                      : with(Area<Pixel>{}, widest);
  });
  // The small area filter reads furthest, since it always reads as many taps.
  constexpr int halo_rows = SmallArea<PixelType<std::uint8_t, 1>>::taps;
  return {{options.size, in.format},
          with_halo(with_mapping(kernel, stretched_over(picture, in.size)), halo_rows)};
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
    : Operation("resize", device, in,
                detail::with_options(detail::plan_resize(in, options),
                                     {{{"width", static_cast<double>(options.size.width)},
                                       {"height", static_cast<double>(options.size.height)},
                                       {"fill", static_cast<double>(options.fill)}}})) {}

detail::StageDef detail::resize_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Resize>(ResizeOptions{{values.integer("width"), values.integer("height")},
                                                values.choice<Filter>("filter"),
                                                values.choice<Fit>("fit"),
                                                values.integer("fill"),
                                                values.is_yes("enlarge")});
  };
  return {"resize",
          "Scales an image, with the same geometry as OpenCV's resize.",
          "Mono, RGB",
          Resize::takes,
          {integer_option("width", "Sets the result's width.").such_as("640"),
           integer_option("height", "Sets the result's height.").such_as("480"),
           choice_option("filter", {"bilinear", "area", "nearest"}, "Chooses the interpolation.")
               .by_default("bilinear"),
           choice_option("fit", {"stretch", "letterbox", "corner"},
                         "A letterbox keeps the aspect ratio and centres the picture. With corner, "
                         "the picture lies at the top left instead.")
               .by_default("stretch"),
           integer_option("fill", "Sets the value of the padding.").by_default("0"),
           yes_no_option("enlarge",
                         "Turn this off to have letterbox and corner only pad a small picture.")
               .by_default("yes")},
          bind};
}

}  // namespace cugrab
