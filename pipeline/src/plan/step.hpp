#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "plan/flow.hpp"

namespace cugrab::detail {

class FusedKernel;

/// So many stages' constants fit the 4 KiB of a kernel's arguments.
constexpr std::size_t max_chain = 12;

/// A block's threads, and how many times each goes on to rows further down.
struct LaunchShape {
  int columns = 32;
  int rows = 4;
  int passes = 1;
};

/// What is enqueued as one: it reads one value from memory and writes another.
struct Step {
  enum class Kind { single, fused, user, model, upload, download };

  Kind kind = Kind::single;
  /// The values that it computes, of which only the last is stored. A download's is its output's.
  std::vector<std::size_t> chain;
  std::size_t from = Flow::frame;
  /// The part of `from` that it sees, if it is cropped.
  std::optional<Rect> view{};

  std::optional<std::size_t> after{};
  std::size_t stream = 0;
  /// Where in the arena its result lies, unless that is an output.
  std::size_t offset = 0;

  std::shared_ptr<const FusedKernel> fused{};
  LaunchShape shape{};

  [[nodiscard]] std::size_t to() const { return chain.back(); }
};

/// The kernels that the outputs need. If it `fuses`, a kernel takes as many values as pays.
[[nodiscard]] std::vector<Step> group(const Flow& flow, bool fuses);

}  // namespace cugrab::detail
