#include "cugrab/internal/picture_samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {
namespace {

constexpr int clipped_bin = 255;

/// Calls `visit(x, y, channel, value, bin)` for each sample of the region, in reading order.
template <class Visit>
void visit_samples(const ImageView& picture, const Rect& region, const Visit& visit) {
  const int depth = bit_depth(picture.format());
  const int per_pixel = channels(picture.format());
  const auto walk = [&](auto zero) {
    using Sample = decltype(zero);
    for (int y = region.y; y < region.y + region.height; ++y) {
      const Sample* next = picture.row<Sample>(y) + std::ptrdiff_t{region.x} * per_pixel;
      for (int x = region.x; x < region.x + region.width; ++x) {
        for (int channel = 0; channel < per_pixel; ++channel, ++next) {
          if constexpr (std::is_floating_point_v<Sample>) {
            const float bin = *next > 0 ? std::min(*next * 256, float{clipped_bin}) : 0;
            visit(x, y, channel, *next, static_cast<int>(bin));
          } else {
            visit(x, y, channel, *next, std::min(*next >> (depth - 8), clipped_bin));
          }
        }
      }
    }
  };
  if (depth == 32) return walk(float{});
  depth > 8 ? walk(std::uint16_t{}) : walk(std::uint8_t{});
}

double focus_of(const ImageView& picture, const Rect& region) {
  const int columns = region.width / 2;
  std::vector<double> above(columns);
  std::vector<double> blocks(columns);
  double sum = 0;
  double squares = 0;
  double differences = 0;
  const auto compare = [&](double a, double b) {
    squares += (a - b) * (a - b);
    ++differences;
  };
  const int rows = region.height / 2;
  for (int row = 0; row < rows; ++row) {
    std::fill(blocks.begin(), blocks.end(), 0);
    visit_samples(picture, {region.x, region.y + 2 * row, 2 * columns, 2},
                  [&](int x, int /*y*/, int /*channel*/, double value, int /*bin*/) {
                    if (std::isfinite(value)) blocks[(x - region.x) / 2] += value;
                  });
    for (int i = 0; i < columns; ++i) {
      sum += std::abs(blocks[i]);
      if (i > 0) compare(blocks[i], blocks[i - 1]);
      if (row > 0) compare(blocks[i], above[i]);
    }
    above.swap(blocks);
  }
  if (sum == 0 || differences == 0) return 0;
  return 100 * std::sqrt(squares / differences) / (sum / columns / rows);
}

}  // namespace

RegionLevels measure_levels(const ImageView& picture, const Rect& region) {
  const FormatTraits format = traits(picture.format());
  const bool is_bayer = format.family == Family::bayer;
  std::array<int, 4> mosaic{};
  for (std::size_t i = 0; is_bayer && i < mosaic.size(); ++i) {
    mosaic[i] = static_cast<int>(std::string_view("RGB").find(format.order[i]));
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<ColourLevels> colours(is_bayer ? 3 : channels(format.format),
                                    ColourLevels{{}, 0, infinity, -infinity, 0});
  visit_samples(picture, region, [&](int x, int y, int channel, double value, int bin) {
    if (!std::isfinite(value)) return;
    ColourLevels& colour = colours[channel + mosaic[y % 2 * 2 + x % 2]];
    ++colour.histogram[bin];
    ++colour.count;
    colour.minimum = std::min(colour.minimum, value);
    colour.maximum = std::max(colour.maximum, value);
    colour.mean += value;
  });
  for (ColourLevels& colour : colours) {
    if (colour.count == 0) colour = {};
    colour.mean /= static_cast<double>(std::max<std::uint64_t>(colour.count, 1));
  }
  const double full_scale = format.depth == 32 ? 1 : max_sample(format.format);
  return {region, full_scale, colours, focus_of(picture, region)};
}

std::vector<double> read_samples(const ImageView& picture, const Rect& region) {
  std::vector<double> samples;
  visit_samples(picture, region,
                [&](int /*x*/, int /*y*/, int /*channel*/, double value, int /*bin*/) {
                  samples.push_back(value);
                });
  return samples;
}

Image clipping_mask(const ImageView& picture, const Rect& region, Size size) {
  Image mask(Device::open("cpu"), size, PixelFormat::mono8);
  const ImageView pixels = mask.host();
  visit_samples(picture, region, [&](int x, int y, int /*channel*/, double /*value*/, int bin) {
    if (bin != clipped_bin) return;
    const int row = (y - region.y) * size.height / region.height;
    pixels.row(row)[(x - region.x) * size.width / region.width] = 255;
  });
  return mask;
}

}  // namespace cugrab::detail
