#pragma once

#include <array>
#include <cstdint>

#include "description.hpp"

namespace cugrab::detail {

/// Simulates a camera's digital lines. Line0 is an input, and Line1 and Line2 are outputs.
class IoLines {
 public:
  static constexpr std::uint32_t count = 3;

  static void describe(Description& description);

  /// Brings the lines' registers up to date after `written` has changed, and counts the rising
  /// edges. Returns true if the input has risen.
  bool follow(Registers& registers, Register written);

 private:
  /// The counts are those of a device on the wires, so they last through a loss of power.
  std::array<std::uint64_t, count> rising_edges_{};
};

}  // namespace cugrab::detail
