#pragma once

#include <array>
#include <cstring>

#include "gather_kernel.hpp"
#include "pixel/resize.hpp"

// The GPU computes each pixel of a resize by itself. The CPU works on strips of columns instead,
// and separates the loads from scattered places, which are scalar, from the arithmetic, which is
// not. All sums are exact, so their order does not change a result.
namespace cugrab::detail {

/// Copies the pixels at the given offsets of a row to consecutive places. Each offset gives `run`
/// neighbouring pixels.
template <class Pixel, int run = 1>
class PixelPicker {
 public:
  static constexpr int run_bytes = run * Pixel::bits / 8;
  static constexpr int strip = 3072 / Pixel::channels;

  /// Chooses the columns `column(i)` of a row of `width` pixels, which must not decrease.
  template <class Column>
  void choose(int count, int width, const Column& column) {
    count_ = count;
    padded_count_ = 0;
    for (int i = 0; i < count; ++i) {
      const int x = column(i);
      offsets_[i] = x * (Pixel::bits / 8);
      if (x + 1 < width) padded_count_ = i;
    }
  }

  void pick(const std::uint8_t* __restrict row, std::uint8_t* __restrict to) const {
    // An RGB pixel moves as one word with a fourth sample, wherever both rows have room for that.
    constexpr int moved_bytes = Pixel::channels == 3 ? run_bytes / 3 * 4 : run_bytes;
    constexpr int unrolled = 4;
    const auto copy = [&](std::ptrdiff_t i, std::size_t bytes) {
      std::memcpy(to + i * run_bytes, row + offsets_[i], bytes);
    };
    int i = 0;
    for (const int end = padded_count_ - unrolled; i <= end; i += unrolled) {
      for (int k = 0; k < unrolled; ++k) copy(i + k, moved_bytes);
    }
    for (; i < count_; ++i) copy(i, run_bytes);
  }

 private:
  std::array<int, strip> offsets_;
  int count_;
  int padded_count_;
};

/// Scales a strip of columns on the CPU. `start` chooses the strip, and `scale_row` computes the
/// strip's part of a row. The rows must come in order.
template <class Pixel, class Method>
class StripScaler {
 public:
  static constexpr int strip = 1024;

  void start(const Scale& across, int left, int count) {
    count_ = count;
    for (int i = 0; i < count; ++i) columns_[i] = Method::place(across, left + i);
  }

  void scale_row(const Plane& in, const Scale& down, int y, std::uint8_t* __restrict out) const {
    const Stored<Pixel> source{in, nullptr};
    const auto row = Method::place(down, y);
    for (int i = 0; i < count_; ++i) {
      const auto samples = Method::sample(source, columns_[i], row);
      for (int c = 0; c < Pixel::channels; ++c) {
        store_sample(out, i * Pixel::channels + c,
                     static_cast<typename Pixel::Sample>(samples.of[c]));
      }
    }
  }

 private:
  std::array<typename Resizer<Pixel, Method>::Place, strip> columns_;
  int count_;
};

template <class Pixel>
class StripScaler<Pixel, Nearest<Pixel>> {
 public:
  static constexpr int strip = PixelPicker<Pixel>::strip;

  void start(const Scale& across, int left, int count) {
    picker_.choose(count, static_cast<int>(across.from),
                   [&](int i) { return across.start(left + i); });
  }

  void scale_row(const Plane& in, const Scale& down, int y, std::uint8_t* out) const {
    picker_.pick(in.row(down.start(y)), out);
  }

 private:
  PixelPicker<Pixel> picker_;
};

template <class Pixel>
class StripScaler<Pixel, Linear<Pixel>> {
 public:
  static constexpr int strip = PixelPicker<Pixel>::strip;

  void start(const Scale& across, int left, int count) {
    const auto width = static_cast<int>(across.from);
    samples_ = count * Pixel::channels;
    held_ = {-1, -1};
    for (int i = 0; i < count; ++i) {
      // At a border, this takes the last two pixels and gives all the weight to one of them.
      const Taps taps = Linear<Pixel>::place(across, left + i);
      lefts_[i] = larger(smaller(taps.first, width - 2), 0);
      const int weight = taps.first != taps.second ? taps.weight : (taps.first - lefts_[i]) << bits;
      for (int c = 0; c < Pixel::channels; ++c) {
        weights_[i * Pixel::channels + c] = static_cast<Weight>(weight);
      }
    }
    picker_.choose(count, width - 1, [&](int i) { return lefts_[i]; });
  }

  void scale_row(const Plane& in, const Scale& down, int y, std::uint8_t* __restrict out) {
    const Taps taps = Linear<Pixel>::place(down, y);
    const Sum* __restrict upper = scaled_across(in, taps.first);
    const Sum* __restrict lower = scaled_across(in, taps.second);
    const auto weight = static_cast<Sum>(taps.weight);
    for (int i = 0, end = samples_; i < end; ++i) {
      const Sum sum =
          (upper[i] << bits) + (lower[i] - upper[i]) * weight + (Sum{1} << (2 * bits - 1));
      store_sample(out, i, static_cast<Sample>(sum >> 2 * bits));
    }
  }

 private:
  using Sample = typename Pixel::Sample;
  using Sum = std::make_unsigned_t<typename Linear<Pixel>::Sum>;
  using Weight = std::conditional_t<sizeof(Sample) == 1, std::int16_t, std::int32_t>;
  static constexpr int bits = Linear<Pixel>::fraction_bits;
  static constexpr bool is_mono = Pixel::channels == 1;
  static constexpr int most_samples = strip * Pixel::channels;

  /// Returns a row of the input, interpolated along x. The last even and the last odd row are kept.
  const Sum* scaled_across(const Plane& in, int y) {
    Sum* sums = rows_[y % 2].data();
    if (held_[y % 2] == y) return sums;
    held_[y % 2] = y;
    std::array<Sample, 2 * Pixel::channels> repeated;
    const std::uint8_t* row = in.row(y);
    if (in.width == 1) {
      for (std::size_t i = 0; i < repeated.size(); ++i)
        repeated[i] = load_sample<Sample>(row, i % Pixel::channels);
      row = reinterpret_cast<const std::uint8_t*>(repeated.data());
    }
    // Mono pixels come in pairs. For RGB, all the left pixels come before all the right pixels.
    std::array<std::uint8_t, 2 * most_samples * sizeof(Sample)> picked;
    picker_.pick(row, picked.data());
    if (!is_mono) picker_.pick(row + Pixel::bits / 8, picked.data() + picked.size() / 2);
    for (int i = 0, end = samples_; i < end; ++i) {
      const auto first = load_sample<Sample>(picked.data(), is_mono ? 2 * i : i);
      const auto second =
          load_sample<Sample>(picked.data(), is_mono ? 2 * i + 1 : most_samples + i);
      const auto step = static_cast<Weight>(second - first);
      sums[i] =
          (Sum{first} << bits) + static_cast<Sum>(std::make_signed_t<Sum>{step} * weights_[i]);
    }
    return sums;
  }

  PixelPicker<Pixel, is_mono ? 2 : 1> picker_;
  std::array<int, strip> lefts_;
  int samples_;
  std::array<Weight, most_samples> weights_;
  std::array<std::array<Sum, most_samples>, 2> rows_;
  std::array<int, 2> held_;
};

template <class Pixel, class Method>
struct ResizeKernel {
  static constexpr bool reads_once = false;

  Resizer<Pixel, Method> resizer;

  void run_on_cpu(const Planes& planes) const {
    const Plane in = planes.in;
    const auto width = static_cast<int>(resizer.across.to);
    const int top = larger(planes.band_top, resizer.top);
    const int bottom = smaller(planes.band_end(), resizer.top + static_cast<int>(resizer.down.to));
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      const bool has_picture = y >= top && y < bottom;
      fill(planes.out.row(y), 0, resizer.left);
      fill(planes.out.row(y), resizer.left + (has_picture ? width : 0), planes.out.width);
    }
    StripScaler<Pixel, Method> scaler;
    for (int left = 0; left < width; left += scaler.strip) {
      scaler.start(resizer.across, left, smaller(scaler.strip, width - left));
      for (int y = top; y < bottom; ++y) {
        scaler.scale_row(in, resizer.down, y - resizer.top,
                         planes.out.row(y) + (resizer.left + left) * (Pixel::bits / 8));
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    GatherKernel<Resizer<Pixel, Method>>{resizer}.run_on_gpu(job);
  }
#endif

 private:
  void fill(std::uint8_t* row, int left, int right) const {
    const auto value = static_cast<typename Pixel::Sample>(resizer.fill);
    for (int i = left * Pixel::channels; i < right * Pixel::channels; ++i)
      store_sample(row, i, value);
  }
};

}  // namespace cugrab::detail
