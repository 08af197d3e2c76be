#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cells.hpp"

// These functions make the benchmarks' input images, without padding.
namespace cugrab::app::benchmarks {

using Bytes = std::vector<std::uint8_t>;

/// Returns seeded noise, whose samples stay within the format's depth.
[[nodiscard]] Bytes noise_image(const ImageSpec& spec);

/// Returns a Mono8 frame of the simulator's conveyor.
[[nodiscard]] Bytes conveyor_image(Size size);
/// Returns that frame after a threshold between the belt and the parts.
[[nodiscard]] Bytes conveyor_mask(Size size);

/// Returns a Mono8 checkerboard of single pixels.
[[nodiscard]] Bytes checkerboard_mask(Size size);
/// Returns a Mono8 image of one line, a pixel wide, that winds from the border to the centre.
[[nodiscard]] Bytes spiral_mask(Size size);
/// Returns a Mono8 image in which each pixel is set with a chance of one half.
[[nodiscard]] Bytes noise_mask(Size size);

/// Holds the inputs of the grid's cells, most of which share one image of noise.
class CellInputs {
 public:
  explicit CellInputs(Size size) : size_(size) {}

  /// Returns bytes that start with the cell's input, and makes them if they are new. They stay at
  /// their address.
  [[nodiscard]] Bytes& of(const Cell& cell);

 private:
  Size size_;
  std::map<PixelFormat, Bytes> images_;
};

}  // namespace cugrab::app::benchmarks
