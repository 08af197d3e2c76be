#pragma once

#include "lanes.hpp"
#include "launch.hpp"

#ifdef __CUDACC__
#include "window_kernel.cuh"
#endif

// Linear 5x5 filters of one channel. A filter has `channels`, `border`, and
//
//     template <class At, class Lanes>
//     static void pixel(At at, bool odd_x, bool odd_y, Lanes lanes, std::uint32_t* samples)
//
// which adds up multiples of `at(dx, dy)` and leaves the rounding to `lanes`. The GPU can then run
// it on two 8-bit pixels at a time, side by side in one word.
namespace cugrab::detail {

template <class Sample, class Filter>
struct WindowKernel {
  static constexpr bool reads_once = true;

  int maximum;
  /// Whether the first row counts as odd.
  bool odd_top = false;

  void run_on_cpu(const Planes& planes) const {
    for (int y = 0; y < planes.in.height; ++y) {
      (y % 2 != 0) != odd_top ? filter_row<true>(planes, y) : filter_row<false>(planes, y);
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const { launch_windows<Sample, Filter>(job, maximum, odd_top); }
#endif

 private:
  template <bool odd_y>
  void filter_row(const Planes& planes, int y) const {
    const Plane& in = planes.in;
    const std::uint8_t* rows[5];
    for (int r = 0; r < 5; ++r) rows[r] = in.row(inside<Filter::border>(y + r - 2, in.height));
    std::uint8_t* out = planes.out.row(y);
    const auto filter = [&, lanes = OneLane{maximum}](int x, bool odd_x, auto column) {
      const auto at = [&](int dx, int dy) -> std::uint32_t {
        return load_sample<Sample>(rows[dy + 2], column(x + dx));
      };
      std::uint32_t samples[Filter::channels];
      Filter::pixel(at, odd_x, odd_y, lanes, samples);
      for (int c = 0; c < Filter::channels; ++c) {
        store_sample(out, x * Filter::channels + c, static_cast<Sample>(samples[c]));
      }
    };
    const auto at_border = [&](int x) { return inside<Filter::border>(x, in.width); };
    const auto within = [](int x) { return x; };
    int x = 0;
    for (; x < smaller(2, in.width); ++x) filter(x, x % 2 != 0, at_border);
    for (const int end = in.width - 3; x < end; x += 2) {
      filter(x, false, within);
      filter(x + 1, true, within);
    }
    for (; x < in.width; ++x) filter(x, x % 2 != 0, at_border);
  }
};

}  // namespace cugrab::detail
