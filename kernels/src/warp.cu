#include "cugrab/warp.hpp"

#include <algorithm>
#include <cmath>

#include "gather_kernel.hpp"
#include "pixel/warp.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Returns the mapping from the result's pixels to the input's pixels.
PointMapping inverted(const std::array<double, 9>& matrix) {
  constexpr double largest = 1e9;
  for (const double value : matrix) require_range("warp", "factors", value, -largest, largest);
  const auto at = [&](int row, int column) { return matrix[row % 3 * 3 + column % 3]; };
  const auto adjugate_row = [&](int i) {
    std::array<double, 3> row{};
    for (int j = 0; j < 3; ++j) {
      row[j] = at(j + 1, i + 1) * at(j + 2, i + 2) - at(j + 1, i + 2) * at(j + 2, i + 1);
    }
    return row;
  };
  PointMapping inverse{adjugate_row(0), adjugate_row(1), adjugate_row(2)};
  double determinant = 0;
  double terms = 0;
  for (int j = 0; j < 3; ++j) {
    determinant += inverse.x[j] * at(j, 0);
    terms += std::abs(inverse.x[j] * at(j, 0));
  }
  if (std::abs(determinant) <= 1e-12 * terms) {
    throw InputError("warp's matrix has no inverse, because it flattens the image to a line.");
  }
  // Any multiple is the same mapping. With this one, an affine mapping needs no division.
  const double scale =
      *std::max_element(inverse.w.begin(), inverse.w.end(),
                        [](double a, double b) { return std::abs(a) < std::abs(b); });
  for (auto* row : {&inverse.x, &inverse.y, &inverse.w}) {
    for (double& value : *row) value /= scale;
  }
  return inverse;
}

PointMapping shift_by(double distance) { return {{1, 0, distance}, {0, 1, distance}}; }

Plan plan_warp(const ImageSpec& in, const WarpOptions& options) {
  require_format("warp", in, {Family::mono, Family::rgb});
  const Size size = options.size.value_or(in.size);
  require_valid_size("the result of warp", size.width, size.height);
  const PointMapping inverse = inverted(options.matrix);
  constexpr double unit = FinePosition::unit;
  const PointMapping fine = PointMapping{{unit, 0, unit}, {0, unit, unit}}.after(inverse);
  const Prepared kernel = by_pixel(in.format, [&](auto pixel) {
    Homography<decltype(pixel)> sampler{{}, {}, fine.w != PointMapping{}.w};
    for (std::size_t j = 0; j < 3; ++j) {
      sampler.matrix[0][j] = static_cast<float>(fine.x[j]);
      sampler.matrix[1][j] = static_cast<float>(fine.y[j]);
      sampler.matrix[2][j] = static_cast<float>(fine.w[j]);
    }
    return prepare_gather(sampler, Role::resample, 2, {0, 0, size.width, size.height});
  });
  // The matrix counts from the first pixel's centre, and a mapping from that pixel's corner.
  return {{size, in.format},
          with_mapping(kernel, shift_by(0.5).after(inverse).after(shift_by(-0.5)))};
}

BoundStage bind_warp(const OptionValues& values) {
  WarpOptions options;
  const std::vector<double> given = values.reals("matrix");
  std::copy(given.begin(), given.end(), options.matrix.begin());
  inverted(options.matrix);
  const auto side = [&](const char* name) {
    return values.has(name) ? std::optional(values.integer(name)) : std::nullopt;
  };
  return {Planner([options, width = side("width"), height = side("height")](const Device& device,
                                                                            const ImageSpec& in) {
    const Size size{width.value_or(in.size.width), height.value_or(in.size.height)};
    return plan_of(Warp(device, in, {options.matrix, size}));
  })};
}

}  // namespace
}  // namespace detail

Warp::Warp(const Device& device, const ImageSpec& in, const WarpOptions& options)
    : Operation("warp", device, in, detail::plan_warp(in, options)) {}

detail::StageDef detail::warp_stage() {
  return {
      "warp",
      "Applies an affine or a perspective transform, by bilinear interpolation. Everything "
      "outside the input is black.",
      "Mono, RGB",
      Warp::takes,
      {reals_option("matrix", {6, 9},
                    "Gives six or nine numbers, row by row, that map the input's pixels to the "
                    "result's pixels, as in OpenCV's warpAffine and warpPerspective.")
           .such_as("0.9,0.1,0,-0.1,0.9,2"),
       integer_option("width", "Sets the result's width, if it is not the input's.").optional(),
       integer_option("height", "Sets the result's height, if it is not the input's.").optional()},
      bind_warp};
}

}  // namespace cugrab
