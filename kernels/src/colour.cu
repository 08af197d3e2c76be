#include "cugrab/colour.hpp"

#include <algorithm>
#include <cmath>

#include "colour_sums.hpp"
#include "passes.hpp"
#include "pixel/colour.hpp"
#include "stored_map_kernel.hpp"
#include "tile_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

constexpr double max_factor = 32;

template <bool mixes>
Plan plan_mix(const char* name, const ImageSpec& in, const ColourMatrix& values) {
  constexpr double lowest = mixes ? -max_factor : 0;
  require_format(name, in, {Family::rgb});
  for (const double value : values) require_range(name, "factors", value, lowest, max_factor);
  return {in, by_sample(in.format, [&](auto sample) {
            Mix<decltype(sample), mixes> mix{{}, {}, max_sample(in.format)};
            for (std::size_t i = 0; i < values.size(); ++i) {
              mix.factors[i] =
                  static_cast<std::int32_t>(std::lround(std::ldexp(values[i], mix.fraction_bits)));
            }
            return prepare_map(mix);
          })};
}

/// Turns an image's sums into the map that balances it.
template <class Sample>
struct GrayWorldGains {
  static constexpr int tile_width = 1;
  static constexpr int tile_height = 1;
  struct Shared {};

  Gains tint;
  int maximum;

  static int columns(const Planes& /*planes*/) { return 1; }

  template <class Team>
  CUGRAB_HOST_DEVICE void tile(const Planes& planes, int /*left*/, int /*top*/, Shared& /*shared*/,
                               Team team) const {
    team.each(1, 1, [&](int /*x*/, int /*y*/) {
      const ColourSums& sums = *reinterpret_cast<const ColourSums*>(planes.in.data);
      const double factors[3] = {tint.red, tint.green, tint.blue};
      Mix<Sample, false> mix{{}, {}, maximum};
      for (int c = 0; c < 3; ++c) {
        const bool has_light = sums.of[c] > 0 && sums.of[1] > 0;
        const double gain =
            factors[c] *
            (has_light ? static_cast<double>(sums.of[1]) / static_cast<double>(sums.of[c]) : 1);
        mix.factors[4 * c] = static_cast<std::int32_t>(
            rint((gain < max_factor ? gain : max_factor) * (1 << mix.fraction_bits)));
      }
      *reinterpret_cast<Mix<Sample, false>*>(planes.out.data) = mix;
    });
  }
};

template <class Sample>
struct GrayWorldPasses {
  struct Workspace {
    ColourSums sums;
    Mix<Sample, false> mix;
  };

  GrayWorldGains<Sample> gains;

  void enqueue(const Job& job) const {
    auto* own = reinterpret_cast<Workspace*>(job.workspace);
    enqueue_colour_sums(job, sizeof(Sample), &own->sums, {});
    enqueue_pass(TileKernel<GrayWorldGains<Sample>>{gains}, job, single_row(&own->sums),
                 single_row(&own->mix));
    enqueue_pass(StoredMapKernel<Mix<Sample, false>>{&own->mix}, job, job.in, job.out);
  }
};

Plan plan_gray_world(const ImageSpec& in, const Gains& tint) {
  require_format("balance", in, {Family::rgb});
  for (const double gain : {tint.red, tint.green, tint.blue}) {
    require_range("balance", "factors", gain, 0, max_factor);
  }
  return {in, by_sample(in.format, [&](auto sample) {
            using Passes = GrayWorldPasses<decltype(sample)>;
            return with_mapping(prepare_passes(Passes{{tint, max_sample(in.format)}}, 3,
                                               sizeof(typename Passes::Workspace)),
                                PointMapping{});
          })};
}

}  // namespace
}  // namespace detail

Balance::Balance(const Device& device, const ImageSpec& in, AutoBalance /*method*/,
                 const Gains& gains)
    : Operation(
          "balance", device, in,
          detail::with_options(detail::plan_gray_world(in, gains), {{{"r", gains.red},
                                                                     {"g", gains.green},
                                                                     {"b", gains.blue},
                                                                     {"auto", 0, "grayworld"}}})) {}

Balance::Balance(const Device& device, const ImageSpec& in, const Gains& gains)
    : Operation("balance", device, in,
                detail::with_options(
                    detail::plan_mix<false>("balance", in,
                                            {gains.red, 0, 0, 0, gains.green, 0, 0, 0, gains.blue}),
                    {{{"r", gains.red}, {"g", gains.green}, {"b", gains.blue}}})) {}

Matrix::Matrix(const Device& device, const ImageSpec& in, const ColourMatrix& values)
    : Operation("matrix", device, in, detail::plan_mix<true>("matrix", in, values)) {}

detail::StageDef detail::balance_stage() {
  const auto bind = [](const OptionValues& values) {
    const Gains gains{values.real("r"), values.real("g"), values.real("b")};
    return values.has("auto") ? bind_operation<Balance>(values.choice<AutoBalance>("auto"), gains)
                              : bind_operation<Balance>(gains);
  };
  return {"balance",
          "Sets the white balance, by multiplying each colour by a gain from 0 to 32.",
          "RGB",
          Balance::takes,
          {real_option("r", "Sets the gain for red.").by_default("1"),
           real_option("g", "Sets the gain for green.").by_default("1"),
           real_option("b", "Sets the gain for blue.").by_default("1"),
           choice_option("auto", {"grayworld"},
                         "Finds gains for each frame, which bring the means of red and blue to "
                         "green's mean. They multiply r, g and b.")
               .optional()},
          bind};
}

detail::StageDef detail::matrix_stage() {
  const auto bind = [](const OptionValues& values) {
    const std::vector<double> given = values.reals("values");
    ColourMatrix factors{};
    std::copy(given.begin(), given.end(), factors.begin());
    return bind_operation<Matrix>(factors);
  };
  return {"matrix",
          "Applies a 3x3 colour correction matrix.",
          "RGB",
          Matrix::takes,
          {reals_option("values", {9}, "Gives the nine factors row by row, each from -32 to 32.")
               .such_as("0,0,1,0,1,0,1,0,0")},
          bind};
}

}  // namespace cugrab
