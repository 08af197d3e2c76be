#include "defect_search.hpp"

#include <algorithm>
#include <cmath>

namespace cugrab::detail {
namespace {

/// Returns what each sample would be if it were sound: the median of the 5x5 samples around it.
std::vector<float> expected_levels(const ColourPlane& plane) {
  const int width = plane.size.width;
  const int height = plane.size.height;
  const int reach_x = std::min(2, (width - 1) / 2);
  const int reach_y = std::min(2, (height - 1) / 2);
  std::vector<float> expected(plane.levels.size());
  std::vector<float> window;
  for (int y = reach_y; y < height - reach_y; ++y) {
    for (int x = reach_x; x < width - reach_x; ++x) {
      window.clear();
      for (int row = y - reach_y; row <= y + reach_y; ++row) {
        const float* centre = &plane.levels[plane.place(x, row)];
        window.insert(window.end(), centre - reach_x, centre + reach_x + 1);
      }
      expected[plane.place(x, y)] = quantile(window, 0.5);
    }
  }
  // Vignetting is steepest at the border, where a window would be lopsided. The slope of the
  // medians is continued there instead.
  const auto inner_x = [&](int x) { return std::clamp(x, reach_x, width - 1 - reach_x); };
  const auto inner_y = [&](int y) { return std::clamp(y, reach_y, height - 1 - reach_y); };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (inner_x(x) == x && inner_y(y) == y) continue;
      const float nearest = expected[plane.place(inner_x(x), inner_y(y))];
      const float mirrored =
          expected[plane.place(inner_x(2 * inner_x(x) - x), inner_y(2 * inner_y(y) - y))];
      expected[plane.place(x, y)] = std::clamp(2 * nearest - mirrored, 0.0F, 1.0F);
    }
  }
  return expected;
}

/// Tells whether a sample never changed, although its neighbours' noise rules out that it did so by
/// chance. This finds a pixel that is stuck near the scene's own level.
bool is_stuck(const ColourPlane& plane, int x, int y, std::uint64_t frames) {
  const float level = plane.levels[plane.place(x, y)];
  const bool is_clipped = level == 0 || level > 0.98F;
  if (plane.changes[plane.place(x, y)] > 0 || is_clipped || frames < 2) return false;
  double changes = 0;
  double pairs = 0;
  for (int row = std::max(y - 2, 0); row < std::min(y + 3, plane.size.height); ++row) {
    for (int column = std::max(x - 2, 0); column < std::min(x + 3, plane.size.width); ++column) {
      changes += plane.changes[plane.place(column, row)];
      pairs += static_cast<double>(frames - 1);
    }
  }
  // If two frames agree with a chance q, no one value has a chance above the root of q.
  const double repeats = 1 - changes / pairs;
  return std::pow(repeats, static_cast<double>(frames - 1) / 2) < 1e-10;
}

void mark_defects(const ColourPlane& plane, const ImageView& marks, CalibrationImage& map) {
  constexpr float least_deviations = 7;
  constexpr float least_share_of_level = 0.1F;
  constexpr float least_share_of_full_scale = 0.01F;
  const std::vector<float> expected = expected_levels(plane);
  std::vector<float> distances(expected.size());
  std::transform(plane.levels.begin(), plane.levels.end(), expected.begin(), distances.begin(),
                 [](float level, float usual) { return std::abs(level - usual); });

  // Quantiles measure the noise whatever the defects are. The median would not do, because it is 0
  // where black is clipped. The divisors are those of a normal distribution. Noise grows with the
  // light, so it is also measured block by block.
  const BlockGrid grid(plane.size, 32);
  const std::vector<float> block_spreads = grid.quantiles(distances, 0.75);
  const float overall_noise = quantile(distances, 0.9) / 1.645F;

  for (int y = 0; y < plane.size.height; ++y) {
    for (int x = 0; x < plane.size.width; ++x) {
      const float usual = expected[plane.place(x, y)];
      const float excess = plane.levels[plane.place(x, y)] - usual;
      const float noise = std::max(overall_noise, block_spreads[grid.block_at(x, y)] / 1.15F);
      const float limit = std::max(
          {least_deviations * noise, least_share_of_level * usual, least_share_of_full_scale});
      std::uint8_t& mark = marks.row(plane.top + plane.step * y)[plane.left + plane.step * x];
      if (mark != 0) continue;
      if (std::abs(excess) <= limit && !is_stuck(plane, x, y, map.frame_count)) continue;
      mark = UINT8_MAX;
      ++(excess > 0 ? map.bright_pixels : map.dark_pixels);
    }
  }
}

}  // namespace

void find_defects(const std::vector<ColourPlane>& planes, CalibrationImage& map) {
  const ImageView marks = map.image.host();
  for (const ColourPlane& plane : planes) mark_defects(plane, marks, map);
}

}  // namespace cugrab::detail
