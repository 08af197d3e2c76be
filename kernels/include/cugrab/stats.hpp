#pragma once

#include <array>
#include <cstdint>

#include "cugrab/operation.hpp"

namespace cugrab {

struct ImageStats {
  int minimum = 0;
  int maximum = 0;
  double mean = 0;
  /// The mean squared difference between pixels two apart, across and down. It peaks in focus.
  double sharpness = 0;
  /// Equal bins over the format's range.
  std::array<std::uint32_t, 256> histogram{};
};

/// Where `Stats` leaves its result, with a `Buffer`'s rules for ordering and lifetime. Each run in
/// flight needs one of its own.
class StatsResult {
 public:
  explicit StatsResult(const Device& device);

  /// Waits for the last run. All zero before the first.
  [[nodiscard]] ImageStats get() const;

  // Internal.
  [[nodiscard]] detail::BufferState& totals_for(Size size) noexcept {
    size_ = size;
    return totals_.state();
  }

 private:
  friend class Stats;

  Buffer totals_;
  Size size_;
};

/// Measures a Mono or Bayer image, under the rules of an `Operation`.
class Stats {
 public:
  Stats(const Device& device, const ImageSpec& in);

  void operator()(const InputImage& in, StatsResult& result, OptionalStream stream = {}) const;

  // Internal.
  [[nodiscard]] const detail::Launcher& launcher() const noexcept { return launcher_; }

 private:
  detail::Launcher launcher_;
};

[[nodiscard]] ImageStats stats(const InputImage& in);

inline void stats(const InputImage& in, StatsResult& result, Stream& stream) {
  Stats(stream.device(), in.peek().spec())(in, result, stream);
}

}  // namespace cugrab
