#pragma once

#include "pixel/window.hpp"

namespace cugrab::detail {

/// The separable filter (1, middle, 1).
template <unsigned middle>
struct ThreeTaps {
  static constexpr int channels = 1;
  static constexpr int radius = 1;
  static constexpr Border border = Border::replicate;

  template <class At, class Lanes>
  static CUGRAB_HOST_DEVICE void pixel(At at, bool /*odd_x*/, bool /*odd_y*/, Lanes lanes,
                                       std::uint32_t* samples) {
    const auto weigh = [](auto tap) { return tap(-1) + tap(1) + middle * tap(0); };
    const auto column = [&](int dx) { return weigh([&](int dy) { return at(dx, dy); }); };
    samples[0] = lanes.template mean<(2 + middle) * (2 + middle)>(weigh(column));
  }
};

/// The separable filter (1, near, middle, near, 1).
template <unsigned near, unsigned middle>
struct FiveTaps {
  static constexpr int channels = 1;
  static constexpr int radius = 2;
  static constexpr Border border = Border::replicate;

  template <class At, class Lanes>
  static CUGRAB_HOST_DEVICE void pixel(At at, bool /*odd_x*/, bool /*odd_y*/, Lanes lanes,
                                       std::uint32_t* samples) {
    constexpr unsigned total = 2 + 2 * near + middle;
    const auto weigh = [](auto tap) {
      return tap(-2) + tap(2) + near * (tap(-1) + tap(1)) + middle * tap(0);
    };
    const auto column = [&](int dx) { return weigh([&](int dy) { return at(dx, dy); }); };
    samples[0] = lanes.template mean<total * total>(weigh(column));
  }
};

}  // namespace cugrab::detail
