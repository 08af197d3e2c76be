#include "cugrab/demosaic.hpp"

#include "edge_directed.hpp"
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
  return {{in.size, format_holding(Family::rgb, bit_depth(in.format))},
          by_sample(in.format, [&](auto sample) {
            using Sample = decltype(sample);
            if (method == DemosaicMethod::best) {
              return prepare_tiles(EdgeDirected<Sample>{maximum, red % 2, red / 2});
            }
            return method == DemosaicMethod::malvar
                       ? prepare_linear<Sample, Malvar>(maximum, red % 2, red / 2)
                       : prepare_linear<Sample, Bilinear>(maximum, red % 2, red / 2);
          })};
}

}  // namespace
}  // namespace detail

Demosaic::Demosaic(const Device& device, const ImageSpec& in, const DemosaicOptions& options)
    : Operation("demosaic", device, in, detail::plan_demosaic(in, options.method)) {}

}  // namespace cugrab
