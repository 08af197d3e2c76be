#include "cugrab/remap.hpp"

#include <algorithm>
#include <cmath>

#include "gather_kernel.hpp"
#include "pixel/warp.hpp"

namespace cugrab {
namespace detail {
namespace {

FinePosition fine_position(double position, int count, BorderMode border) {
  if (std::isnan(position)) return {0};
  const int margin = border == BorderMode::black ? 1 : 0;
  const double inside = std::clamp<double>(position, -margin, count - 1 + margin);
  return {static_cast<int>(std::lround((inside + 1) * FinePosition::unit))};
}

/// `pitch` counts the floats from one row of positions to the next.
Plan plan_remap(const Device& device, const ImageSpec& in, const float* positions, Size size,
                std::size_t pitch, BorderMode border) {
  require_format("remap", in, {Family::mono, Family::rgb});
  require_valid_size("the result of remap", size.width, size.height);
  if (positions == nullptr) throw InputError("remap's positions are a null pointer.");
  Prepared kernel = by_pixel(in.format, [&](auto pixel) {
    return prepare_gather(TableOfPoints<decltype(pixel)>{{}, size.width, size.height},
                          Role::resample, 2, {0, 0, size.width, size.height});
  });
  kernel.table = std::make_shared<Buffer>(device, sizeof(SourcePoint) * size.width * size.height,
                                          Memory::device);
  auto* point = static_cast<SourcePoint*>(kernel.table->host(Access::write));
  for (int y = 0; y < size.height; ++y) {
    const float* row = positions + y * pitch;
    for (int x = 0; x < size.width; ++x) {
      *point++ = {fine_position(row[2 * x], in.size.width, border),
                  fine_position(row[2 * x + 1], in.size.height, border)};
    }
  }
  return {{size, in.format}, kernel};
}

}  // namespace
}  // namespace detail

Remap::Remap(const Device& device, const ImageSpec& in, const float* positions, Size size,
             BorderMode border)
    : Operation(
          "remap", device, in,
          detail::plan_remap(device, in, positions, size, std::size_t{2} * size.width, border)) {}

detail::StageDef detail::remap_stage() {
  const auto bind = [](const OptionValues& values) {
    return BoundStage{
        Planner([map = values.image("map"), border = values.choice<BorderMode>("border")](
                    const Device& device, const ImageSpec& in) {
          const ImageView view = map;
          const Plan plan =
              plan_remap(device, in, view.data<float>(), {view.width() / 2, view.height()},
                         view.pitch() / sizeof(float), border);
          return StagePlan{"remap", plan.output, plan.kernel};
        })};
  };
  return {"remap",
          "Moves pixels by a table, with bilinear interpolation, as OpenCV's remap does.",
          "Mono, RGB",
          Remap::takes,
          {positions_option("map",
                            "Names a .npy file of (height, width, 2) floats, with the x and y in "
                            "the input of each pixel of the result. A NaN gives black."),
           choice_option("border", {"replicate", "black"}, "Says what lies outside the input.")
               .by_default("replicate")},
          bind};
}

}  // namespace cugrab
