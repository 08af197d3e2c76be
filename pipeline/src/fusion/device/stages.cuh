#pragma once

#include "fusion/device/ends.cuh"

// These lazy images read single pixels of the lazy image before them.
namespace cugrab::detail {

template <class PixelOut, int repeat, class Source, class Map>
struct Mapped {
  using Pixel = PixelOut;

  Source source;
  const Map& map;

  template <class S>
  __device__ __forceinline__ PatchOf<Pixel, S> patch(int x, int y) const {
    const auto in = source.template patch<S>(x, y);
    PatchOf<Pixel, S> out;
    each_pixel<S>(
        [&](int i, int j) { out.at[j][i] = map_samples<Pixel, repeat>(map, in.at[j][i], 0); });
    return out;
  }
};

template <class Pixel, int repeat, class Source, class Map>
__device__ __forceinline__ Mapped<Pixel, repeat, Source, Map> mapped(const Source& source,
                                                                     const Map& map) {
  return {source, map};
}

/// A crop or a flip. The crop's x, or the flipped image's width, is `shift` past a multiple of
/// every step.
template <int shift, bool flips_x, bool flips_y, class Source>
struct Moved {
  using Pixel = typename Source::Pixel;

  Source source;
  Site site;

  template <class S>
  __device__ __forceinline__ PatchOf<Pixel, S> patch(int x, int y) const {
    constexpr int phase = flips_x ? shift - S::phase - S::width : shift + S::phase;
    const auto in = source.template patch<Shape<S::width, S::height, S::step, phase>>(
        flips_x ? site.width - x - S::width : x + site.x,
        flips_y ? site.height - y - S::height : y + site.y);
    PatchOf<Pixel, S> out;
    each_pixel<S>([&](int i, int j) {
      out.at[j][i] = in.at[flips_y ? S::height - 1 - j : j][flips_x ? S::width - 1 - i : i];
    });
    return out;
  }
};

template <int shift, bool flips_x, bool flips_y, class Source>
__device__ __forceinline__ Moved<shift, flips_x, flips_y, Source> moved(const Source& source,
                                                                        const Site& site) {
  return {source, site};
}

/// Presents a lazy image to a sampler, in place of `Stored`.
template <class Source>
struct Computed : Site {
  static constexpr bool is_computed = true;

  const Source& source;

  __device__ __forceinline__ auto at(int column, int row) const {
    return source.template patch<Shape<1, 1>>(column, row).at[0][0];
  }

  /// Computes the four corners as one patch, so that they share what they read.
  __device__ __forceinline__ auto corners(const Taps& across, const Taps& down) const {
    auto patch = source.template patch<Shape<2, 2>>(across.first, down.first);
    if (across.second == across.first) {
      patch.at[0][1] = patch.at[0][0];
      patch.at[1][1] = patch.at[1][0];
    }
    if (down.second == down.first) {
      patch.at[1][0] = patch.at[0][0];
      patch.at[1][1] = patch.at[0][1];
    }
    return patch;
  }
};

/// Presents a lazy image to a sampler when one pixel is already known.
template <class Source>
struct Around : Computed<Source> {
  int own_x;
  int own_y;
  typename Source::Pixel::Samples own;

  __device__ __forceinline__ auto at(int column, int row) const {
    return column == own_x && row == own_y ? own : Computed<Source>::at(column, row);
  }
};

/// A lazy image that runs a sampler. Unless `resamples` is set, each result depends mostly on the
/// input pixel in the same place.
template <bool resamples, class Source, class Sampler>
struct Sampled {
  using Pixel = typename Source::Pixel;

  Source source;
  const Sampler& sampler;
  Site site;

  template <class S>
  __device__ __forceinline__ PatchOf<Pixel, S> patch(int x, int y) const {
    const Computed<Source> in{site, source};
    PatchOf<Pixel, S> out;
    if constexpr (resamples) {
      each_pixel<S>([&](int i, int j) {
        out.at[j][i] = sampler.pixel(in, sampler.column(x + i), sampler.row(y + j));
      });
    } else {
      out = source.template patch<S>(x, y);
      each_pixel<S>([&](int i, int j) {
        const int column = clamp(x + i, 0, site.width - 1);
        const int row = clamp(y + j, 0, site.height - 1);
        out.at[j][i] = sampler.pixel(Around<Source>{in, column, row, out.at[j][i]}, column, row);
      });
    }
    return out;
  }
};

template <bool resamples, class Source, class Sampler>
__device__ __forceinline__ Sampled<resamples, Source, Sampler> sampled(const Source& source,
                                                                       const Sampler& sampler,
                                                                       const Site& site) {
  return {source, sampler, site};
}

/// A lazy image that corrects each pixel by its entry in a table. The entries are loaded first, so
/// that they arrive together with the pixels.
template <class Source, class Corrector>
struct Corrected {
  using Pixel = typename Source::Pixel;
  using Entry = typename Corrector::Entry;

  Source source;
  const Corrector& corrector;
  Site site;

  template <class S>
  __device__ __forceinline__ PatchOf<Pixel, S> patch(int x, int y) const {
    using Run = Patch<Entry, S::width, 1>;
    constexpr int alignment = alignment_of(sizeof(Run), chunk_bytes);
    Run runs[S::height];
#pragma unroll
    for (int j = 0; j < S::height; ++j) {
      const auto* row = static_cast<const Entry*>(site.table) +
                        std::ptrdiff_t{clamp(y + j, 0, corrector.last_row)} * site.width;
      if constexpr (S::step > 1 && alignment >= 4) {
        if (x >= 0 && x + S::width <= site.width && misalignment(row + x) % alignment == 0) {
          runs[j] = same_bits<Run>(
              load_run<sizeof(Run) / 4, alignment>(reinterpret_cast<const std::uint8_t*>(row + x)));
          continue;
        }
      }
#pragma unroll
      for (int i = 0; i < S::width; ++i) runs[j].at[0][i] = row[clamp(x + i, 0, site.width - 1)];
    }
    auto out = source.template patch<S>(x, y);
    each_pixel<S>([&](int i, int j) {
      out.at[j][i] = corrector.apply(out.at[j][i], runs[j].at[0][i], x + i, y + j);
    });
    return out;
  }
};

template <class Source, class Corrector>
__device__ __forceinline__ Corrected<Source, Corrector> corrected(const Source& source,
                                                                  const Corrector& corrector,
                                                                  const Site& site) {
  return {source, corrector, site};
}

}  // namespace cugrab::detail
