#pragma once

#include <cmath>

#include "tile_kernel.hpp"

namespace cugrab::detail {

/// Demosaicing that measures how far the colours share their detail, and relies on that no further.
///
/// Where the difference between green and the other colours is smoother than green itself, green
/// comes from Pekkucuksen and Altunbasak's edge-directed mean of that difference. Where it is
/// rougher, as in saturated colours, green is interpolated from its own samples. Red and blue are
/// bicubic, plus green's detail times a slope from a local regression on green. That last step is a
/// form of Kiku, Monno, Tanaka and Okutomi's residual interpolation.
///
/// The passes work on cells of 2x2 pixels. Colour 0 is at a cell's top left and colour 1 at its
/// bottom right, so the cells start one pixel left of an image whose first pixel is green.
struct AdaptiveDemosaic {
  static constexpr int tile_width = 64;
  static constexpr int tile_height = 28;
  static constexpr int halo = 14;

  // Each pass covers the tile and a margin of this many cells.
  static constexpr int raw_margin = halo / 2;
  static constexpr int roughness_margin = 5;
  static constexpr int weight_margin = 4;
  static constexpr int green_margin = 3;
  static constexpr int detail_margin = 2;
  static constexpr int slope_margin = 1;

  // A cell has one index, and a pass runs straight from its first cell to its last. It does not
  // skip the unused cells between its rows, because a single run vectorizes on the CPU and has no
  // bank conflicts on the GPU.
  static constexpr int pitch = tile_width / 2 + halo;
  static constexpr int raw_rows = tile_height / 2 + halo;
  template <int margin>
  static constexpr int first_cell = (raw_margin - margin) * (pitch + 1);
  template <int margin>
  static constexpr int cell_count = (pitch * raw_rows) - (2 * first_cell<margin>);
  template <int margin>
  using Cells = float[cell_count<margin>];

  /// Roughness is measured for the colour difference along rows and along columns, and for green.
  /// The first two become the weights of their directions, and the third is only smoothed.
  enum Measure { along_rows, along_columns, of_green, measures };

  struct Estimates {
    Cells<green_margin> green[2];  ///< This is green at the samples of each colour.
    Cells<slope_margin> slope[2];
  };

  struct Details {
    Cells<detail_margin> green[2];
    Cells<detail_margin> colour[2];
  };

  /// The members of a union are used one after the other.
  struct Shared {
    Cells<raw_margin> raw[2][2];
    union {
      Cells<roughness_margin> roughness[measures];
      Estimates estimates;
    };
    union {
      Cells<weight_margin> weight[measures];
      Details details;
      std::uint16_t result[3][tile_height][tile_width];  ///< Colour 0, green and colour 1.
    };
  };

  int maximum;
  int green_first;  ///< This is 1 if the image's first pixel is green, and otherwise 0.
  int red_y;

  [[nodiscard]] int columns(const Planes& planes) const { return planes.out.width + green_first; }

  template <class Team>
  CUGRAB_HOST_DEVICE void tile(const Planes& planes, int left, int top, Shared& s,
                               Team team) const {
    if (maximum == 255) {
      load<std::uint8_t>(planes.in, left - green_first - halo, top - halo, s, team);
    } else {
      load<std::uint16_t>(planes.in, left - green_first - halo, top - halo, s, team);
    }
    each_cell<roughness_margin>(team, [&](int cell) { measure_roughness(s, cell); });
    each_cell<weight_margin>(team, [&](int cell) { weigh(s, cell); });
    each_cell<green_margin>(team, [&](int cell) { estimate_green(s, cell); });
    each_cell<detail_margin>(team, [&](int cell) {
      extract_details<0>(s, cell);
      extract_details<1>(s, cell);
    });
    each_cell<slope_margin>(team, [&](int cell) {
      fit_slope<0>(s, cell);
      fit_slope<1>(s, cell);
    });
    team.each(tile_width / 2, tile_height / 2, [&](int x, int y) {
      finish<0>(s, x, y);
      finish<1>(s, x, y);
    });
    if (maximum == 255) {
      store<std::uint8_t>(planes.out, left - green_first, top, s, team);
    } else {
      store<std::uint16_t>(planes.out, left - green_first, top, s, team);
    }
  }

 private:
  /// A roughness of this many levels is added everywhere, so that a flat area has finite weights.
  static constexpr float least_roughness = 0.1F;
  /// The square of green's roughness over the colour difference's is summed over four directions.
  /// Green takes half of a linear correction from the other colour where that sum is `linear_from`,
  /// and half of the edge-directed estimate where it is `directed_from`.
  static constexpr float linear_from = 3;
  static constexpr float directed_from = 5;
  /// The linear correction is this much of the other colour's Laplacian. Malvar's filter has 1/8.
  static constexpr float linear_gain = 0.1F;
  /// Where the squared details sum to less than this, the slope tends to 1.
  static constexpr float least_detail = 256;
  static constexpr float steepest_slope = 4;

  /// Reads an array at `x` cells to the right of a cell, and `y` cells below it.
  template <int margin>
  struct Around {
    const Cells<margin>& cells;
    int cell;

    CUGRAB_HOST_DEVICE float operator()(int x, int y) const {
      return cells[cell + (y * pitch + x - first_cell<margin>)];
    }
  };

  template <int margin, class Team, class Work>
  static CUGRAB_HOST_DEVICE void each_cell(Team team, const Work& work) {
    team.each(cell_count<margin>, 1, [&](int i, int /*row*/) { work(first_cell<margin> + i); });
  }

  /// Returns the sample at `x` pixels to the right of a cell's first pixel, and `y` below it.
  static CUGRAB_HOST_DEVICE float sample(const Shared& s, int cell, int x, int y) {
    const int odd_x = (x + halo) % 2;
    const int odd_y = (y + halo) % 2;
    return s.raw[odd_y][odd_x][cell + (y - odd_y) / 2 * pitch + (x - odd_x) / 2];
  }

  static CUGRAB_HOST_DEVICE float square(float value) { return value * value; }

  template <class At>
  static CUGRAB_HOST_DEVICE float cross_sum(const At& at, int step) {
    return (at(-step, 0) + at(step, 0)) + (at(0, -step) + at(0, step));
  }

  template <class At>
  static CUGRAB_HOST_DEVICE float diagonal_sum(const At& at, int x, int y) {
    return (at(-x, -y) + at(x, -y)) + (at(-x, y) + at(x, y));
  }

  template <class At>
  static CUGRAB_HOST_DEVICE float laplacian(const At& at, int step) {
    return 4 * at(0, 0) - cross_sum(at, step);
  }

  template <class Sample, class Team>
  static CUGRAB_HOST_DEVICE void load(Plane in, int left, int top, Shared& s, Team team) {
    const auto load_with = [&](const auto& place) {
      team.each(pitch, raw_rows, [&](int x, int y) {
        const auto read = [&](int odd_x, int odd_y) {
          const std::uint8_t* row = in.row(place(top + 2 * y + odd_y, in.height));
          const int column = place(left + 2 * x + odd_x, in.width);
          return static_cast<float>(load_sample<Sample>(row, column));
        };
        const float samples[] = {read(0, 0), read(1, 0), read(0, 1), read(1, 1)};
        CUGRAB_UNROLL
        for (int i = 0; i < 4; ++i) s.raw[i / 2][i % 2][y * pitch + x] = samples[i];
      });
    };
    if (left >= 0 && top >= 0 && left + 2 * pitch <= in.width && top + 2 * raw_rows <= in.height) {
      load_with([](int at, int /*count*/) { return at; });
    } else {
      // What lies further out than the halo of the image's last pixel is never used.
      load_with([](int at, int count) {
        return inside<Border::mirror>(smaller(at, count + halo), count);
      });
    }
  }

  static CUGRAB_HOST_DEVICE void measure_roughness(Shared& s, int cell) {
    // This is four times the change in the colour difference between a pixel's two neighbours.
    const auto change = [&](int x, int y, int dx, int dy) {
      const auto rise = [&](int step) {
        return sample(s, cell, x + step * dx, y + step * dy) -
               sample(s, cell, x - step * dx, y - step * dy);
      };
      return fabsf(rise(1) - 2 * rise(2) + rise(3));
    };
    const auto changes = [&](int dx, int dy) {
      return change(0, 0, dx, dy) + change(1, 0, dx, dy) + change(0, 1, dx, dy) +
             change(1, 1, dx, dy);
    };
    const auto curvature = [&](int x, int y) {
      const auto at = [&](int dx, int dy) { return sample(s, cell, x + dx, y + dy); };
      return fabsf(4 * at(0, 0) - diagonal_sum(at, 1, 1));
    };
    const float rows = changes(1, 0) / 4;
    const float columns = changes(0, 1) / 4;
    const float green = (curvature(1, 0) + curvature(0, 1)) / 2;
    const int i = cell - first_cell<roughness_margin>;
    s.roughness[along_rows][i] = rows;
    s.roughness[along_columns][i] = columns;
    s.roughness[of_green][i] = green;
  }

  static CUGRAB_HOST_DEVICE void weigh(Shared& s, int cell) {
    const auto smoothed = [&](Measure measure) {
      const Around<roughness_margin> at{s.roughness[measure], cell};
      return (4 * at(0, 0) + 2 * cross_sum(at, 1) + diagonal_sum(at, 1, 1)) / 16 + least_roughness;
    };
    const int i = cell - first_cell<weight_margin>;
    s.weight[along_rows][i] = 1 / square(smoothed(along_rows));
    s.weight[along_columns][i] = 1 / square(smoothed(along_columns));
    s.weight[of_green][i] = smoothed(of_green);
  }

  /// Rises from 0 to 1 with `ratio`, and is one half at `middle`. The result is still right if the
  /// fourth power of `ratio` overflows.
  static CUGRAB_HOST_DEVICE float share(float ratio, float middle) {
    const float power = square(square(middle));
    return 1 - power / (power + square(square(ratio)));
  }

  static CUGRAB_HOST_DEVICE void estimate_green(Shared& s, int cell) {
    const Around<weight_margin> rows{s.weight[along_rows], cell};
    const Around<weight_margin> columns{s.weight[along_columns], cell};
    const float west = rows(-1, 0);
    const float east = rows(1, 0);
    const float north = columns(0, -1);
    const float south = columns(0, 1);
    const float weights = (west + east) + (north + south);
    const float normalizer = 1 / (20 * weights);
    const float ratio =
        weights * square(cross_sum(Around<weight_margin>{s.weight[of_green], cell}, 1) / 4);
    const float linear_share = share(ratio, linear_from);
    const float directed_share = share(ratio, directed_from);

    const auto green_at = [&](int colour) {
      const auto at = [&](int x, int y) { return sample(s, cell, colour + x, colour + y); };
      // This is 20 times the mean of Hamilton and Adams's colour difference over five pixels, which
      // start at this pixel and go in one direction.
      const auto difference = [&](int dx, int dy) {
        const auto pair = [&](int step) {
          return at((2 - step) * dx, (2 - step) * dy) + at((2 + step) * dx, (2 + step) * dy);
        };
        return 7 * pair(1) - 5 * pair(2) + 3 * pair(3) - pair(4) - 8 * at(2 * dx, 2 * dy);
      };
      const float directed =
          at(0, 0) + normalizer * ((west * difference(-1, 0) + east * difference(1, 0)) +
                                   (north * difference(0, -1) + south * difference(0, 1)));
      // This is bicubic interpolation on green's diagonal grid.
      const float knights = diagonal_sum(at, 1, 2) + diagonal_sum(at, 2, 1);
      const float alone = (81 * cross_sum(at, 1) - 9 * knights + cross_sum(at, 3)) / 256;
      const float linear = alone + linear_gain * laplacian(at, 2);
      const float guided = linear + directed_share * (directed - linear);
      return alone + linear_share * (guided - alone);
    };
    const float first = green_at(0);
    const float second = green_at(1);
    s.estimates.green[0][cell - first_cell<green_margin>] = first;
    s.estimates.green[1][cell - first_cell<green_margin>] = second;
  }

  template <int colour>
  static CUGRAB_HOST_DEVICE void extract_details(Shared& s, int cell) {
    const int i = cell - first_cell<detail_margin>;
    s.details.green[colour][i] =
        laplacian(Around<green_margin>{s.estimates.green[colour], cell}, 1);
    s.details.colour[colour][i] = laplacian(Around<raw_margin>{s.raw[colour][colour], cell}, 1);
  }

  /// Regresses a colour's detail on green's over 3x3 cells. The slope is multiplied by the squared
  /// correlation, so that a poor fit passes on little of green's detail.
  template <int colour>
  static CUGRAB_HOST_DEVICE void fit_slope(Shared& s, int cell) {
    const Around<detail_margin> green{s.details.green[colour], cell};
    const Around<detail_margin> own{s.details.colour[colour], cell};
    const auto products = [](const auto& a, const auto& b) {
      const auto at = [&](int x, int y) { return a(x, y) * b(x, y); };
      return at(0, 0) + cross_sum(at, 1) + diagonal_sum(at, 1, 1) + least_detail;
    };
    const float mixed = products(green, own);
    const float fitted = mixed / products(green, green);
    const float slope = square(fitted) * (mixed / products(own, own));
    const float bounded = fabsf(slope) < steepest_slope ? fabsf(slope) : steepest_slope;
    s.estimates.slope[colour][cell - first_cell<slope_margin>] = copysignf(bounded, slope);
  }

  /// Interpolates halfway from `at(0)` to `at(1)`.
  template <class At>
  static CUGRAB_HOST_DEVICE float cubic(const At& at) {
    return (9 * (at(0) + at(1)) - (at(-1) + at(2))) / 16;
  }

  /// Unlike `round_sample`, this vectorizes. The bounded slope keeps `value` in an int's range.
  [[nodiscard]] CUGRAB_HOST_DEVICE std::uint16_t rounded(float value) const {
    const float raised = value + 0.5F;
    return static_cast<std::uint16_t>(saturate(static_cast<int>(raised), maximum));
  }

  /// Completes one colour in a cell, and green in the row that has the colour's sample.
  template <int colour>
  CUGRAB_HOST_DEVICE void finish(Shared& s, int x, int y) const {
    constexpr int other = 1 - colour;
    // The cell's other pixels lie in this direction from the colour's sample.
    constexpr int way = other - colour;
    const int cell = (y + raw_margin) * pitch + x + raw_margin;
    const Around<raw_margin> own{s.raw[colour][colour], cell};
    const Around<green_margin> guide{s.estimates.green[colour], cell};
    const Around<slope_margin> slope{s.estimates.slope[colour], cell};
    const auto across = [](const auto& at, int row) {
      return cubic([&](int step) { return at(way * step, row); });
    };
    const auto down = [](const auto& at) {
      return cubic([&](int step) { return at(0, way * step); });
    };
    const auto diagonally = [&](const auto& at) {
      return cubic([&](int step) { return across(at, way * step); });
    };

    const float green_across = sample(s, cell, other, colour);
    const float green_down = sample(s, cell, colour, other);
    const float green_diagonal = s.estimates.green[other][cell - first_cell<green_margin>];
    const float slope_across = (slope(0, 0) + slope(way, 0)) / 2;
    const float slope_down = (slope(0, 0) + slope(0, way)) / 2;
    const float slope_diagonal = slope_across / 2 + (slope(0, way) + slope(way, way)) / 4;
    const float in_row = across(own, 0) + slope_across * (green_across - across(guide, 0));
    const float in_column = down(own) + slope_down * (green_down - down(guide));
    const float opposite = diagonally(own) + slope_diagonal * (green_diagonal - diagonally(guide));

    s.result[1][2 * y + colour][2 * x + colour] = rounded(guide(0, 0));
    s.result[1][2 * y + colour][2 * x + other] = rounded(green_across);
    s.result[2 * colour][2 * y + colour][2 * x + colour] = rounded(own(0, 0));
    s.result[2 * colour][2 * y + colour][2 * x + other] = rounded(in_row);
    s.result[2 * colour][2 * y + other][2 * x + colour] = rounded(in_column);
    s.result[2 * colour][2 * y + other][2 * x + other] = rounded(opposite);
  }

  template <class Sample, class Team>
  CUGRAB_HOST_DEVICE void store(Plane out, int left, int top, const Shared& s, Team team) const {
    const int red = 2 * red_y;
    const auto put = [&](int x, int y) {
      std::uint8_t* pixel = out.row(top + y) + 3 * sizeof(Sample) * (left + x);
      const std::uint16_t rgb[] = {s.result[red][y][x], s.result[1][y][x], s.result[2 - red][y][x]};
      CUGRAB_UNROLL
      for (int i = 0; i < 3; ++i) store_sample(pixel, i, static_cast<Sample>(rgb[i]));
    };
    if (left >= 0 && left + tile_width <= out.width && top + tile_height <= out.height) {
      team.each(tile_width, tile_height, put);
    } else {
      team.each(tile_width, tile_height, [&](int x, int y) {
        if (left + x >= 0 && left + x < out.width && top + y < out.height) put(x, y);
      });
    }
  }
};

}  // namespace cugrab::detail
