#include "cugrab/resize.hpp"

#include <algorithm>
#include <cmath>

#include "bilinear.hpp"
#include "gather_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

/// One axis, along which `from` pixels become `to`.
struct Scale {
  unsigned from;
  unsigned to;
  std::int64_t step;  ///< from / to, rounded up to 40 bits of fraction.
  /// If either axis grows, OpenCV's area filter takes only two pixels along both.
  bool two_taps;

  Scale(int source, int target, bool enlarges)
      : from(static_cast<unsigned>(source)),
        to(static_cast<unsigned>(target)),
        step(((std::int64_t{source} << 40U) + target - 1) / target),
        two_taps(enlarges) {}

  /// The source pixel in which result pixel `i` begins. It is exact.
  [[nodiscard]] CUGRAB_HOST_DEVICE int start(int i) const {
    return static_cast<int>(i * step >> 40);
  }
};

template <class Pixel>
struct Nearest {
  static CUGRAB_HOST_DEVICE int place(const Scale& scale, int i) { return scale.start(i); }

  static CUGRAB_HOST_DEVICE void sample(const Plane& in, int x, int y, int* samples) {
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      samples[c] = load_sample<typename Pixel::Sample>(in.row(y), x * Pixel::channels + c);
    }
  }
};

template <class Pixel>
struct Linear : Interpolation<Pixel> {
  static CUGRAB_HOST_DEVICE auto place(const Scale& scale, int i) {
    constexpr int bits = Interpolation<Pixel>::fraction_bits;
    const std::int64_t centre = i * scale.step + (scale.step - (std::int64_t{1} << 40)) / 2;
    const std::int64_t rounded = (centre + (std::int64_t{1} << (39 - bits))) >> (40 - bits);
    return Interpolation<Pixel>::taps(static_cast<int>(rounded >> bits),
                                      static_cast<int>(rounded & ((1 << bits) - 1)),
                                      static_cast<int>(scale.from));
  }
};

/// Each source pixel counts by how much of it the result's pixel covers.
template <class Pixel>
struct Area {
  /// In units of which a source pixel has `full`, and a result's pixel `total`.
  struct Cover {
    int first;
    int last;
    unsigned first_weight;
    unsigned last_weight;
    unsigned full;
    float share;  ///< 1 / total.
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

  static CUGRAB_HOST_DEVICE void sample(const Plane& in, const Cover& x, const Cover& y,
                                        int* samples) {
    using Sample = typename Pixel::Sample;
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      const auto across = [&](int row) {
        return weigh<unsigned>(
            x, [&](int at) { return load_sample<Sample>(in.row(row), at * Pixel::channels + c); });
      };
      const auto sum = static_cast<float>(weigh<std::uint64_t>(y, across));
      samples[c] = round_sample(sum * x.share * y.share, static_cast<Sample>(-1));
    }
  }

 private:
  template <class Sum, class Tap>
  static CUGRAB_HOST_DEVICE Sum weigh(const Cover& cover, const Tap& tap) {
    const Sum ends =
        Sum{cover.first_weight} * tap(cover.first) + Sum{cover.last_weight} * tap(cover.last);
    Sum between = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int at = cover.first + 1; at < cover.last; ++at) between += tap(at);
    return ends + between * cover.full;
  }
};

/// The same without loops, for up to a third of the size, where four pixels hold every cover.
template <class Pixel>
struct SmallArea {
  static constexpr int taps = 4;

  struct Window {
    int start;
    unsigned weights[taps];
    float share;
  };

  static bool suits(const Scale& scale) {
    return scale.from >= taps && scale.from <= (taps - 1) * scale.to;
  }

  static CUGRAB_HOST_DEVICE Window place(const Scale& scale, int i) {
    const auto cover = Area<Pixel>::place(scale, i);
    Window window{smaller(cover.first, static_cast<int>(scale.from) - taps), {}, cover.share};
    CUGRAB_UNROLL
    for (int k = 0; k < taps; ++k) {
      const int at = window.start + k;
      if (at > cover.first && at < cover.last) window.weights[k] = cover.full;
      if (at == cover.last) window.weights[k] = cover.last_weight;
      if (at == cover.first) window.weights[k] = cover.first_weight;
    }
    return window;
  }

  static CUGRAB_HOST_DEVICE void sample(const Plane& in, const Window& x, const Window& y,
                                        int* samples) {
    using Sample = typename Pixel::Sample;
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      std::uint64_t sum = 0;
      CUGRAB_UNROLL
      for (int j = 0; j < taps; ++j) {
        const std::uint8_t* first =
            in.row(y.start + j) + x.start * Pixel::channels * sizeof(Sample);
        unsigned across = 0;
        CUGRAB_UNROLL
        for (int k = 0; k < taps; ++k) {
          across += x.weights[k] * load_sample<Sample>(first, k * Pixel::channels + c);
        }
        sum += std::uint64_t{y.weights[j]} * across;
      }
      samples[c] =
          round_sample(static_cast<float>(sum) * x.share * y.share, static_cast<Sample>(-1));
    }
  }
};

/// Puts the scaled picture in its place, and fills what is around it.
template <class Pixel, class Method>
struct Resizer : Pixel {
  using Place = decltype(Method::place(std::declval<Scale>(), 0));

  struct Line {
    Place place;
    bool is_picture;
  };

  Scale across;
  Scale down;
  int left;
  int top;
  int fill;

  [[nodiscard]] CUGRAB_HOST_DEVICE Line column(const Planes& /*planes*/, int x) const {
    return line(across, x - left);
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE Line row(const Planes& /*planes*/, int y) const {
    return line(down, y - top);
  }

  CUGRAB_HOST_DEVICE void pixel(const Planes& planes, const Line& x, const Line& y,
                                int* samples) const {
    Method::sample(planes.in, x.place, y.place, samples);
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c)
      samples[c] = x.is_picture && y.is_picture ? samples[c] : fill;
  }

 private:
  static CUGRAB_HOST_DEVICE Line line(const Scale& scale, int i) {
    const int nearest = inside<Border::replicate>(i, static_cast<int>(scale.to));
    return {Method::place(scale, nearest), nearest == i};
  }
};

Plan plan_resize(const ImageSpec& in, const ResizeOptions& options) {
  require_format("resize", in, {Family::mono, Family::rgb});
  require_range("resize", "a fill", options.fill, 0, max_sample(in.format));
  const Rect picture = fitted(in.size, options);
  const bool enlarges = picture.width > in.size.width || picture.height > in.size.height;
  const Scale across(in.size.width, picture.width, enlarges);
  const Scale down(in.size.height, picture.height, enlarges);
  return {{options.size, in.format}, by_pixel(in.format, [&](auto pixel) {
            using Pixel = decltype(pixel);
            const auto with = [&](auto method) {
              return prepare_gather(Resizer<Pixel, decltype(method)>{
                  {}, across, down, picture.x, picture.y, options.fill});
            };
            if (options.filter == Filter::nearest) return with(Nearest<Pixel>{});
            if (options.filter == Filter::bilinear) return with(Linear<Pixel>{});
            using Small = SmallArea<Pixel>;
            return Small::suits(across) && Small::suits(down) ? with(Small{}) : with(Area<Pixel>{});
          })};
}

}  // namespace
}  // namespace detail

Rect fitted(Size picture, const ResizeOptions& options) {
  const Size frame = options.size;
  detail::require_valid_size("the image", picture.width, picture.height);
  detail::require_valid_size("the result of resize", frame.width, frame.height);
  if (options.fit == Fit::stretch) return {0, 0, frame.width, frame.height};
  const double scale = std::min(static_cast<double>(frame.width) / picture.width,
                                static_cast<double>(frame.height) / picture.height);
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  const Size size{scaled(picture.width), scaled(picture.height)};
  if (options.fit == Fit::corner) return {0, 0, size.width, size.height};
  return {(frame.width - size.width) / 2, (frame.height - size.height) / 2, size.width,
          size.height};
}

Resize::Resize(const Device& device, const ImageSpec& in, const ResizeOptions& options)
    : Operation("resize", device, in, detail::plan_resize(in, options)) {}

}  // namespace cugrab
