#include "cugrab/demosaic.hpp"

#include "adaptive_demosaic.hpp"
#include "pixel/demosaic.hpp"
#include "window_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

template <class Sample, class Method>
Prepared prepare_linear(int maximum, int red_x, int red_y) {
  return red_x == 0 ? prepare_window<Sample, Mosaic<Method, false>>(maximum, red_y == 1)
                    : prepare_window<Sample, Mosaic<Method, true>>(maximum, red_y == 1);
}

Plan plan_demosaic(const ImageSpec& in, DemosaicMethod method) {
  require_format("demosaic", in, {Family::bayer});
  if (in.size.width < 2 || in.size.height < 2) {
    throw InputError("demosaic needs 2x2 pixels to see every colour, not " + to_string(in.size) +
                     ".");
  }
  const auto red = static_cast<int>(traits(in.format).order.find('R'));
  const int maximum = max_sample(in.format);
  const ImageSpec out{in.size, format_holding(Family::rgb, bit_depth(in.format))};
  if (method == DemosaicMethod::best) {
    const AdaptiveDemosaic tiler{maximum, red == 1 || red == 2 ? 1 : 0, red / 2};
    return {out,
            with_halo(with_mapping(prepare_tiles(tiler), PointMapping{}), AdaptiveDemosaic::halo)};
  }
  return {out, by_sample(in.format, [&](auto sample) {
            using Sample = decltype(sample);
            return method == DemosaicMethod::malvar
                       ? prepare_linear<Sample, Malvar>(maximum, red % 2, red / 2)
                       : prepare_linear<Sample, Bilinear>(maximum, red % 2, red / 2);
          })};
}

}  // namespace
}  // namespace detail

Demosaic::Demosaic(const Device& device, const ImageSpec& in, const DemosaicOptions& options)
    : Operation("demosaic", device, in, detail::plan_demosaic(in, options.method)) {}

detail::StageDef detail::demosaic_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Demosaic>(DemosaicOptions{values.choice<DemosaicMethod>("method")});
  };
  return {"demosaic",
          "Debayers an image to RGB of the same depth.",
          "Bayer",
          Demosaic::takes,
          {choice_option(
               "method", {"malvar", "bilinear", "best"},
               "Chooses the interpolation. The method best is the most accurate and the slowest.")
               .by_default("malvar")},
          bind};
}

}  // namespace cugrab
