#pragma once

#include <cstdint>

#include "plane.hpp"

namespace cugrab::detail {

/// BT.601 weights in 32768ths. They add up to one exactly, so a gray pixel keeps its value.
template <class Sample>
CUGRAB_HOST_DEVICE Sample luma(std::uint32_t red, std::uint32_t green, std::uint32_t blue) {
  return static_cast<Sample>((9798U * red + 19235U * green + 3735U * blue + 16384U) >> 15U);
}

}  // namespace cugrab::detail
