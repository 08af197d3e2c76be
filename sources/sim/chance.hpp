#pragma once

#include <cstdint>
#include <initializer_list>

namespace cugrab::detail {

/// Returns 64 pseudo-random bits that depend only on the arguments. The steps are SplitMix64's.
constexpr std::uint64_t scramble(std::uint64_t state, std::uint64_t key) {
  state += key + 0x9E3779B97F4A7C15;
  state = (state ^ state >> 30U) * 0xBF58476D1CE4E5B9;
  state = (state ^ state >> 27U) * 0x94D049BB133111EB;
  return state ^ state >> 31U;
}

/// Returns a pseudo-random number from 0 up to 1 that depends only on the arguments.
inline double chance(std::initializer_list<std::uint64_t> keys) {
  std::uint64_t state = 0;
  for (const std::uint64_t key : keys) state = scramble(state, key);
  return static_cast<double>(state >> 11U) * 0x1p-53;
}

}  // namespace cugrab::detail
