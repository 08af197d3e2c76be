#pragma once

#include "pixel/window.hpp"

// This arithmetic picks samples by their rank, for the median and for morphology. It uses only
// `lesser` and `greater`, so a value may also be several samples side by side.
namespace cugrab::detail {
// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.

template <class Value>
CUGRAB_HOST_DEVICE Value lesser(Value a, Value b) {
  return a < b ? a : b;
}

template <class Value>
CUGRAB_HOST_DEVICE Value greater(Value a, Value b) {
  return a > b ? a : b;
}

/// Values in rising order.
template <class Value, int count>
struct Sorted {
  Value of[count];

  /// Returns every second value, from `first` on.
  template <int first>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto alternate() const {
    Sorted<Value, (count + 1 - first) / 2> half;
    CUGRAB_UNROLL
    for (int i = first; i < count; i += 2) half.of[i / 2] = of[i];
    return half;
  }
};

/// Merges two lists by Batcher's odd-even network. The compiler drops the comparisons that lead to
/// no value that is used.
template <class Value, int n, int m>
CUGRAB_HOST_DEVICE Sorted<Value, n + m> merged(const Sorted<Value, n>& a,
                                               const Sorted<Value, m>& b) {
  if constexpr (n < m) {
    return merged(b, a);
  } else if constexpr (n == 1) {
    return {{lesser(a.of[0], b.of[0]), greater(a.of[0], b.of[0])}};
  } else {
    const auto even = merged(a.template alternate<0>(), b.template alternate<0>());
    Sorted<Value, n / 2 + m / 2> odd;
    if constexpr (m == 1) {
      odd = a.template alternate<1>();
    } else {
      odd = merged(a.template alternate<1>(), b.template alternate<1>());
    }
    constexpr int evens = (n + 1) / 2 + (m + 1) / 2;
    constexpr int odds = n / 2 + m / 2;
    Sorted<Value, n + m> all;
    all.of[0] = even.of[0];
    all.of[n + m - 1] = evens == odds ? odd.of[odds - 1] : even.of[evens - 1];
    CUGRAB_UNROLL
    for (int i = 0; i < (n + m - 1) / 2; ++i) {
      all.of[2 * i + 1] = lesser(odd.of[i], even.of[i + 1]);
      all.of[2 * i + 2] = greater(odd.of[i], even.of[i + 1]);
    }
    return all;
  }
}

/// Merges the lists `list(first)` up to, but without, `list(first + count)`.
template <int count, class List>
CUGRAB_HOST_DEVICE auto all_merged(const List& list, int first) {
  if constexpr (count == 1) {
    return list(first);
  } else {
    return merged(all_merged<count / 2>(list, first),
                  all_merged<count - count / 2>(list, first + count / 2));
  }
}

/// Returns the medians of two windows of `size` x `size`, of which the second lies one row lower.
/// `row(j)` returns the sorted values of row `j`. The rows that the windows share are merged once.
template <int size, class Row>
CUGRAB_HOST_DEVICE auto two_medians(const Row& row) {
  // Only the middle `size` + 1 of the shared values can be a median.
  constexpr int too_low = (size * (size - 1) - (size + 1)) / 2;
  const auto shared = all_merged<size - 1>(row, 1);
  const auto median_with = [&](const auto& own) {
    auto median = shared.of[too_low + size];
    CUGRAB_UNROLL
    for (int i = 0; i < size; ++i) {
      median = lesser(median, greater(shared.of[too_low + i], own.of[size - 1 - i]));
    }
    return median;
  };
  using Value = decltype(median_with(row(0)));
  struct Medians {
    Value upper;
    Value lower;
  };
  return Medians{median_with(row(0)), median_with(row(size))};
}

/// Returns the values `at(0)` to `at(count - 1)` in rising order.
template <int count, class At>
CUGRAB_HOST_DEVICE auto sorted(const At& at) {
  return all_merged<count>([&](int i) { return Sorted<decltype(at(0)), 1>{{at(i)}}; }, 0);
}

/// The 3x3 median as a window of a fused kernel.
struct MedianOfNine {
  static constexpr int channels = 1;
  static constexpr int radius = 1;
  static constexpr Border border = Border::replicate;

  template <class At>
  static CUGRAB_HOST_DEVICE void pixel(At at, bool /*odd_x*/, bool /*odd_y*/, OneLane /*lane*/,
                                       std::uint32_t* samples) {
    using Value = std::uint32_t;
    const auto lowest = [](Value a, Value b, Value c) { return lesser(lesser(a, b), c); };
    const auto highest = [](Value a, Value b, Value c) { return greater(greater(a, b), c); };
    const auto middle = [&](Value a, Value b, Value c) {
      return a + b + c - lowest(a, b, c) - highest(a, b, c);
    };
    // Neighbouring pixels share their sorted columns.
    const auto of_columns = [&](auto across, auto down) {
      const auto column = [&](int dx) { return down(at(dx, -1), at(dx, 0), at(dx, 1)); };
      return across(column(-1), column(0), column(1));
    };
    samples[0] = middle(of_columns(highest, lowest), of_columns(middle, middle),
                        of_columns(lowest, highest));
  }
};

/// Erosion or dilation by a 3x3 square or cross, as a window of a fused kernel.
template <bool dilates, bool is_cross>
struct ExtremeOfNine {
  static constexpr int channels = 1;
  static constexpr int radius = 1;
  static constexpr Border border = Border::replicate;

  template <class At>
  static CUGRAB_HOST_DEVICE void pixel(At at, bool /*odd_x*/, bool /*odd_y*/, OneLane /*lane*/,
                                       std::uint32_t* samples) {
    const auto extreme = [](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      return dilates ? greater(greater(a, b), c) : lesser(lesser(a, b), c);
    };
    const auto column = [&](int dx) {
      return is_cross && dx != 0 ? at(dx, 0) : extreme(at(dx, -1), at(dx, 0), at(dx, 1));
    };
    samples[0] = extreme(column(-1), column(0), column(1));
  }
};

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace cugrab::detail
