#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cugrab/arrays.hpp"
#include "cugrab/detail/internals.hpp"
#include "cugrab/operation.hpp"

namespace cugrab {

struct ImageStats {
  int minimum = 0;
  int maximum = 0;
  double mean = 0;
  /// This is the mean squared difference between pixels that are two apart, across and down. It is
  /// highest when the image is in focus.
  double sharpness = 0;
  /// The bins divide the format's range equally.
  std::array<std::uint32_t, 256> histogram{};
  /// For an RGB or a Bayer image, these are the means of red, green and blue.
  std::optional<std::array<double, 3>> channels{};
};

/// Owns the memory in which `Stats` leaves its result, and follows a `Buffer`'s rules for ordering,
/// threads and lifetime. Each run in flight needs its own `StatsResult`.
class StatsResult {
 public:
  explicit StatsResult(const Device& device);

  /// Waits for the last run, and returns its statistics. They are all zero before the first run.
  [[nodiscard]] ImageStats get() const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] detail::BufferState& totals_for(const ImageSpec& input) noexcept {
    input_ = input;
    return detail::Internals::buffer(totals_);
  }

  friend class Stats;

  NamedArrays totals_;
  ImageSpec input_;
};

/// Measures an image. It follows an `Operation`'s rules for streams, threads and errors.
///
/// - Input: Mono, Bayer or RGB. Apart from `channels`, an RGB image is measured by its luma.
/// - Output: a `StatsResult`
class Stats {
 public:
  Stats(const Device& device, const ImageSpec& in);

  void operator()(const InputImage& in, StatsResult& result, OptionalStream stream = {}) const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] const detail::Launcher& launcher() const noexcept { return launcher_; }

  detail::Launcher launcher_;
};

[[nodiscard]] ImageStats stats(const InputImage& in);

inline void stats(const InputImage& in, StatsResult& result, Stream& stream) {
  Stats(stream.device(), in.peek().spec())(in, result, stream);
}

}  // namespace cugrab
