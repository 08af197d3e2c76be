#include "scene_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cugrab::detail {
namespace {

/// A camera's black level stays below this share of full scale.
constexpr double highest_black = 0.1;

/// Sums up the light in a scene. It goes by the medians of blocks, which defects do not move.
struct Lighting {
  double darkest_colour = 1;
  double brightest_colour = 0;
  double spread = 0;  ///< It is the greatest difference between two blocks of a colour.
  /// It is the furthest that a block lies from the mean of two opposite neighbours, over its
  /// colour's mean. Vignetting is smooth, and adds little to it.
  double roughness = 0;
};

double roughness_of(const std::vector<float>& blocks, Size count) {
  // Across fewer blocks, vignetting bends as sharply as an edge does.
  constexpr int fewest = 6;
  double most = 0;
  const auto compare = [&](std::size_t at, std::size_t apart) {
    const double between = (blocks[at - apart] + blocks[at + apart]) / 2;
    most = std::max(most, std::abs(blocks[at] - between));
  };
  std::size_t at = 0;
  for (int y = 0; y < count.height; ++y) {
    for (int x = 0; x < count.width; ++x, ++at) {
      if (count.width >= fewest && x > 0 && x + 1 < count.width) compare(at, 1);
      if (count.height >= fewest && y > 0 && y + 1 < count.height) compare(at, count.width);
    }
  }
  return most;
}

Lighting lighting_of(const std::vector<ColourPlane>& planes) {
  Lighting light;
  for (const ColourPlane& plane : planes) {
    const BlockGrid grid(plane.size, 16);
    const std::vector<float> blocks = grid.quantiles(plane.levels, 0.5);
    const auto [low, high] = std::minmax_element(blocks.begin(), blocks.end());
    light.darkest_colour = std::min(light.darkest_colour, plane.mean);
    light.brightest_colour = std::max(light.brightest_colour, plane.mean);
    light.spread = std::max<double>(light.spread, *high - *low);
    light.roughness = std::max(
        light.roughness, roughness_of(blocks, grid.count()) / std::max(plane.mean, highest_black));
  }
  return light;
}

std::vector<std::string> dark_warnings(const Lighting& light) {
  if (light.brightest_colour > highest_black) {
    return {
        fmt::format("the dark is not dark: its mean reaches {:.0f}% of full scale. Cap the lens.",
                    100 * light.brightest_colour)};
  }
  if (light.spread > 0.03) {
    return {fmt::format(
        "the dark is not dark everywhere: its parts differ by {:.0f}% of full scale. Cap the lens.",
        100 * light.spread)};
  }
  return {};
}

std::vector<std::string> flat_warnings(const Lighting& light, double saturated_share) {
  std::vector<std::string> warnings;
  if (saturated_share > 0.001) {
    warnings.push_back(fmt::format(
        "the flat is saturated: {:.1f}% of its samples are at or near full scale. Lower the "
        "exposure or the gain.",
        100 * saturated_share));
  }
  if (light.brightest_colour < 0.2) {
    warnings.push_back(fmt::format(
        "the flat is too dark: its mean reaches only {:.0f}% of full scale. Raise the exposure "
        "until that is 50% to 80%.",
        100 * light.brightest_colour));
  } else if (light.darkest_colour < 0.05) {
    warnings.push_back(fmt::format(
        "the flat is too dark in one colour, whose mean is {:.0f}% of full scale. Use white light.",
        100 * light.darkest_colour));
  }
  if (light.roughness > 0.15) {
    warnings.emplace_back(
        "the flat is not even: it shows edges or objects. Fill the picture with a plain surface, "
        "out of focus.");
  }
  return warnings;
}

}  // namespace

std::vector<std::string> scene_warnings(CalibrationKind kind,
                                        const std::vector<ColourPlane>& planes,
                                        double saturated_share) {
  const Lighting light = lighting_of(planes);
  const bool is_dark = kind == CalibrationKind::defects ? light.brightest_colour <= highest_black
                                                        : kind == CalibrationKind::dark;
  return is_dark ? dark_warnings(light) : flat_warnings(light, saturated_share);
}

}  // namespace cugrab::detail
