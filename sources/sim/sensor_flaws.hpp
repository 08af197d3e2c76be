#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "description.hpp"

namespace cugrab::detail {

/// Gives a simulated camera what a calibration corrects: noise, a black level, vignetting, a colour
/// cast, and hot and dead pixels.
class SensorFlaws {
 public:
  static void describe(Description& description);
  [[nodiscard]] static bool any_in(const Registers& registers);

  /// Places the bad pixels. This allocates only after their settings have changed.
  void prepare(const Registers& registers);

  /// Writes the frame that the sensor reads from `light`, which is the scene at normal brightness.
  /// Both have the same size and colours, and `light` has 16 bits. Call `prepare` first.
  void read_out(const Registers& registers, std::uint64_t frame_index, const ImageView& light,
                const ImageView& frame) const;

 private:
  struct BadPixel {
    std::uint64_t place;  ///< It counts pixels in reading order.
    float leak;           ///< A hot pixel adds this much light. A dead pixel has 0.
  };

  /// They are the seed, the frame's pixels, and the numbers of hot and of dead pixels.
  std::array<std::uint64_t, 4> settings_{};
  std::vector<BadPixel> bad_pixels_;  ///< They are in reading order.
};

}  // namespace cugrab::detail
