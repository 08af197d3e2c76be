#pragma once

#include "pixel/bilinear.hpp"

namespace cugrab::detail {

/// The scaling of one axis, along which `from` pixels become `to` pixels.
struct Scale {
  unsigned from;
  unsigned to;
  std::int64_t step;  ///< This is from / to, rounded up to 40 bits of fraction.
  /// If either axis grows, OpenCV's area filter takes only two pixels along both.
  bool two_taps;

  CUGRAB_HOST_DEVICE Scale(int source, int target, bool enlarges)
      : from(static_cast<unsigned>(source)),
        to(static_cast<unsigned>(target)),
        step(((std::int64_t{source} << 40U) + target - 1) / target),
        two_taps(enlarges) {}

  /// Returns exactly the source pixel in which the result's pixel `i` begins.
  [[nodiscard]] CUGRAB_HOST_DEVICE int start(int i) const {
    return static_cast<int>(i * step >> 40);
  }
};

template <class Pixel>
struct Nearest {
  static CUGRAB_HOST_DEVICE int place(const Scale& scale, int i) { return scale.start(i); }

  template <class In>
  static CUGRAB_HOST_DEVICE auto sample(const In& in, int x, int y) {
    return in.at(x, y);
  }
};

template <class Pixel>
struct Linear : Interpolation<Pixel> {
  static CUGRAB_HOST_DEVICE Taps place(const Scale& scale, int i) {
    constexpr int bits = Interpolation<Pixel>::fraction_bits;
    const std::int64_t centre = i * scale.step + (scale.step - (std::int64_t{1} << 40)) / 2;
    const std::int64_t rounded = (centre + (std::int64_t{1} << (39 - bits))) >> (40 - bits);
    return Interpolation<Pixel>::taps(static_cast<int>(rounded >> bits),
                                      static_cast<int>(rounded & ((1 << bits) - 1)),
                                      static_cast<int>(scale.from));
  }
};

/// The area filter, which weights each source pixel by how much of it the result's pixel covers.
template <class Pixel>
struct Area {
  /// The source pixels under one pixel of the result. A whole source pixel has the weight `full`,
  /// and the weights add up to `total`.
  struct Cover {
    int first;
    int last;
    unsigned first_weight;
    unsigned last_weight;
    unsigned full;
    float share;  ///< This is 1 / total.
  };

  static CUGRAB_HOST_DEVICE Cover place(const Scale& scale, int i) {
    const unsigned begin = static_cast<unsigned>(i) * scale.from;
    const unsigned end = begin + scale.from;
    const int first = scale.start(i);
    const int next = scale.start(i + 1);
    const int last = static_cast<unsigned>(next) * scale.to == end ? next - 1 : next;
    const int taken = scale.two_taps ? smaller(last, first + 1) : last;
    const bool alone = first == last;
    return {first,
            taken,
            alone ? scale.from : static_cast<unsigned>(first + 1) * scale.to - begin,
            alone ? 0 : end - static_cast<unsigned>(taken) * scale.to,
            scale.to,
            1 / static_cast<float>(scale.from)};
  }

  template <class In>
  static CUGRAB_HOST_DEVICE auto sample(const In& in, const Cover& x, const Cover& y) {
    const auto across = [&](int row) {
      return weigh<unsigned>(x, [&](int column) { return in.at(column, row); });
    };
    return mean(weigh<std::uint64_t>(y, across), x.share, y.share);
  }

  template <class Sums, class More>
  static CUGRAB_HOST_DEVICE void add(Sums& sums, unsigned weight, const More& more) {
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      sums.of[c] += static_cast<decltype(+sums.of[0])>(weight) * more.of[c];
    }
  }

  template <class Sums>
  static CUGRAB_HOST_DEVICE auto mean(const Sums& sums, float x_share, float y_share) {
    typename Pixel::Samples samples;
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      samples.of[c] = round_sample(static_cast<float>(sums.of[c]) * x_share * y_share,
                                   static_cast<typename Pixel::Sample>(-1));
    }
    return samples;
  }

 private:
  template <class Sum, class Tap>
  static CUGRAB_HOST_DEVICE auto weigh(const Cover& cover, const Tap& tap) {
    Channels<Sum, Pixel::channels> sums{};
    add(sums, cover.first_weight, tap(cover.first));
    add(sums, cover.last_weight, tap(cover.last));
    CUGRAB_KEEP_LOOP
    for (int at = cover.first + 1; at < cover.last; ++at) add(sums, cover.full, tap(at));
    return sums;
  }
};

/// The area filter without loops. It suits results down to a third of the input's size, where each
/// pixel covers at most four source pixels along an axis.
template <class Pixel>
struct SmallArea {
  static constexpr int taps = 4;

  struct Span {
    int start;
    unsigned weights[taps];
    float share;
  };

  static CUGRAB_HOST_DEVICE bool suits(const Scale& scale) {
    return scale.from >= taps && scale.from <= (taps - 1) * scale.to;
  }

  static CUGRAB_HOST_DEVICE Span place(const Scale& scale, int i) {
    const auto cover = Area<Pixel>::place(scale, i);
    Span span{smaller(cover.first, static_cast<int>(scale.from) - taps), {}, cover.share};
    CUGRAB_UNROLL
    for (int k = 0; k < taps; ++k) {
      const int at = span.start + k;
      if (at > cover.first && at < cover.last) span.weights[k] = cover.full;
      if (at == cover.last) span.weights[k] = cover.last_weight;
      if (at == cover.first) span.weights[k] = cover.first_weight;
    }
    return span;
  }

  template <class In>
  static CUGRAB_HOST_DEVICE auto sample(const In& in, const Span& x, const Span& y) {
    Channels<std::uint64_t, Pixel::channels> sums{};
    CUGRAB_UNROLL
    for (int j = 0; j < taps; ++j) {
      Channels<unsigned, Pixel::channels> across{};
      CUGRAB_UNROLL
      for (int k = 0; k < taps; ++k) {
        Area<Pixel>::add(across, x.weights[k], in.at(x.start + k, y.start + j));
      }
      Area<Pixel>::add(sums, y.weights[j], across);
    }
    return Area<Pixel>::mean(sums, x.share, y.share);
  }
};

/// Puts the scaled picture in its place, and fills what is around it.
template <class Pixel, class Method>
struct Resizer : Pixel {
  static constexpr bool has_loops = std::is_same_v<Method, Area<Pixel>>;

  using Place = decltype(Method::place(Scale(1, 1, false), 0));

  struct Line {
    Place place;
    bool is_picture;
  };

  Scale across;
  Scale down;
  int left;
  int top;
  int fill;

  [[nodiscard]] CUGRAB_HOST_DEVICE Line column(int x) const { return line(across, x - left); }

  [[nodiscard]] CUGRAB_HOST_DEVICE Line row(int y) const { return line(down, y - top); }

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, const Line& x, const Line& y) const {
    const bool is_picture = x.is_picture && y.is_picture;
    // A branch would keep a thread's loads from overlapping. It pays only if the input's pixels are
    // computed and not loaded.
    typename Pixel::Samples samples{};
    if (is_picture || !In::is_computed) samples = Method::sample(in, x.place, y.place);
    CUGRAB_UNROLL
    for (int& sample : samples.of) sample = is_picture ? sample : fill;
    return samples;
  }

 private:
  static CUGRAB_HOST_DEVICE Line line(const Scale& scale, int i) {
    const int nearest = inside<Border::replicate>(i, static_cast<int>(scale.to));
    return {Method::place(scale, nearest), nearest == i};
  }
};

}  // namespace cugrab::detail
