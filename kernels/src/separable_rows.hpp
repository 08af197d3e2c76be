#pragma once

#include <array>
#include <atomic>

#include "pixel/plane.hpp"

// The CPU runs a separable filter one row at a time, in loops that a compiler vectorizes.
namespace cugrab::detail {

/// Rows are cut into strips of this many samples, so that a row's values fit on the stack and in
/// the processor's cache. A strip holds whole RGB pixels.
constexpr int strip_samples = 3 * 2048;
constexpr int max_strip_margin = 96;

template <class Value>
using StripRow = std::array<Value, strip_samples + 2 * max_strip_margin>;

/// Filters the band's rows in two steps. `down(y, first, count, values)` makes the values of row
/// `y` from sample `first` on, and finds the values of the row above there unless `y` is the band's
/// top. `across(values, y, first, count)` gets them from `radius` pixels before sample `first`,
/// with the border filled in.
template <class Value, class Down, class Across>
void filter_strips(const Planes& planes, int channels, int radius, const Down& down,
                   const Across& across) {
  const int total = planes.in.width * channels;
  const int margin = radius * channels;
  alignas(64) StripRow<Value> values;
  for (int left = 0; left < total; left += strip_samples) {
    const int count = smaller(strip_samples, total - left);
    const int begin = larger(margin - left, 0);
    const int end = margin + smaller(count + margin, total - left);
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      down(y, left - margin + begin, end - begin, &values[begin]);
      for (int i = begin - 1; i >= 0; --i) values[i] = values[i + channels];
      for (int i = end; i < count + 2 * margin; ++i) values[i] = values[i - channels];
      across(values.data(), y, left, count);
    }
  }
}

/// Folds an odd number of taps, at least three, into each of `count` sums. `tap(t)` returns a
/// function that takes a sum and its index, and returns the sum with that tap added.
template <class Sum, class Tap>
void fold_taps(Sum* __restrict sums, int count, int taps, Sum start, const Tap& tap) {
  {
    const auto a = tap(0);
    const auto b = tap(1);
    const auto c = tap(2);
    for (int x = 0; x < count; ++x) sums[x] = c(b(a(start, x), x), x);
  }
  for (int t = 3; t < taps; t += 2) {
    const auto a = tap(t);
    const auto b = tap(t + 1);
    for (int x = 0; x < count; ++x) sums[x] = b(a(sums[x], x), x);
    // This keeps gcc from merging two rounds into one loop, which it then fails to vectorize.
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
}

}  // namespace cugrab::detail
