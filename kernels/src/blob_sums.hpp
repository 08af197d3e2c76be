#pragma once

#include <array>
#include <cstdint>

#include "cugrab/detail/prepared.hpp"
#include "pixel/angle.hpp"

// A blob is measured by sums of integers, which are the same in any order and on any device.
namespace cugrab::detail {

struct BlobSums {
  using Sum = unsigned long long;

  Sum area = 0;
  Sum x = 0;
  Sum y = 0;
  Sum xx = 0;
  Sum xy = 0;
  Sum yy = 0;
  int left = 0xFFFF;
  int top = 0xFFFF;
  int right = 0;
  int bottom = 0;

  /// Adds the pixels from `start` up to, but without, `end`.
  CUGRAB_HOST_DEVICE void add_run(int start, int end, int row) {
    const auto squares_below = [](Sum n) { return n * (n - 1) * (2 * n - 1) / 6; };
    const Sum length = end - start;
    const Sum columns = length * (start + end - 1) / 2;
    area += length;
    x += columns;
    y += length * row;
    xx += squares_below(end) - squares_below(start);
    xy += columns * row;
    yy += length * row * row;
    left = smaller(left, start);
    top = smaller(top, row);
    right = larger(right, end);
    bottom = larger(bottom, row + 1);
  }
};

/// The arrays of a result, in the order in which they lie in memory.
enum class BlobArray { count, overflow, area, x, y, x1, y1, x2, y2, angle };
constexpr std::size_t blob_arrays = 10;

/// Turns sums into the arrays of a result.
struct BlobReport {
  int limit;
  FrameTrace trace;
  std::array<unsigned, blob_arrays> offsets;

  /// Writes one place of the list, which is zero unless it is below `count`.
  CUGRAB_HOST_DEVICE void write(std::uint8_t* out, int place, int count,
                                const BlobSums* list) const {
    const auto put = [&](BlobArray array, auto value) {
      reinterpret_cast<decltype(value)*>(out + offsets[static_cast<int>(array)])[place] = value;
    };
    if (place == 0) {
      put(BlobArray::count, count);
      put(BlobArray::overflow, count > limit);
    }
    const Measures measures = place < count ? measure(list[place]) : Measures{};
    put(BlobArray::area, measures.area);
    put(BlobArray::x, measures.centroid[0]);
    put(BlobArray::y, measures.centroid[1]);
    put(BlobArray::x1, measures.low[0]);
    put(BlobArray::y1, measures.low[1]);
    put(BlobArray::x2, measures.high[0]);
    put(BlobArray::y2, measures.high[1]);
    put(BlobArray::angle, measures.angle);
  }

 private:
  struct Measures {
    int area;
    float centroid[2];
    float low[2];
    float high[2];
    float angle;
  };

  [[nodiscard]] CUGRAB_HOST_DEVICE Measures measure(const BlobSums& sums) const {
    const auto area = static_cast<double>(sums.area);
    // A mapping counts from the image's corner, and a centroid from the first pixel's centre.
    const auto centre = trace.to_frame(static_cast<double>(sums.x) / area + 0.5,
                                       static_cast<double>(sums.y) / area + 0.5);
    Measures measures{static_cast<int>(sums.area),
                      {static_cast<float>(centre[0] - 0.5), static_cast<float>(centre[1] - 0.5)},
                      {0xFFFF, 0xFFFF},
                      {0, 0},
                      angle(sums, centre)};
    CUGRAB_KEEP_LOOP
    for (int corner = 0; corner < 4; ++corner) {
      const auto point = trace.to_frame(corner % 2 == 0 ? sums.left : sums.right,
                                        corner < 2 ? sums.top : sums.bottom);
      CUGRAB_UNROLL
      for (int axis = 0; axis < 2; ++axis) {
        const auto side = static_cast<float>(axis == 0 ? trace.frame.width : trace.frame.height);
        const float inside = point[axis] > 0 ? fminf(static_cast<float>(point[axis]), side) : 0;
        measures.low[axis] = fminf(measures.low[axis], inside);
        measures.high[axis] = fmaxf(measures.high[axis], inside);
      }
    }
    return measures;
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE float angle(const BlobSums& sums,
                                               const std::array<double, 2>& centre) const {
    // The moments are first taken about a nearby pixel, in exact integers. Otherwise rounding would
    // give a symmetric shape an angle.
    const auto moment = [n = sums.area > 0 ? sums.area : 1](BlobSums::Sum a, BlobSums::Sum b,
                                                            BlobSums::Sum ab) {
      const auto near = static_cast<long long>(ab - a / n * b - b / n * (a % n));
      return static_cast<double>(near) -
             static_cast<double>(a % n * (b % n)) / static_cast<double>(n);
    };
    const double xx = moment(sums.x, sums.x, sums.xx);
    const double xy = moment(sums.x, sums.y, sums.xy);
    const double yy = moment(sums.y, sums.y, sums.yy);
    // These are the mapping's derivatives at the centroid, apart from a common factor.
    const PointMapping& map = trace.to_frame;
    const double across[2] = {map.x[0] - centre[0] * map.w[0], map.x[1] - centre[0] * map.w[1]};
    const double down[2] = {map.y[0] - centre[1] * map.w[0], map.y[1] - centre[1] * map.w[1]};
    const auto mapped = [&](const double* a, const double* b) {
      return a[0] * b[0] * xx + (a[0] * b[1] + a[1] * b[0]) * xy + a[1] * b[1] * yy;
    };
    const double spread = mapped(across, across) + mapped(down, down);
    const auto part_of_spread = [&](double value) {
      return fabs(value) > 1e-12 * spread ? static_cast<float>(value / spread) : 0;
    };
    const float twice = angle_of(part_of_spread(mapped(across, across) - mapped(down, down)),
                                 part_of_spread(2 * mapped(across, down)));
    return twice > -half_turn ? twice / half_turn * 90 : 90;
  }
};

}  // namespace cugrab::detail
