#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "plan/resolved_graph.hpp"

namespace cugrab::detail {

class FusedKernel;

inline double pixels(Size size) { return static_cast<double>(size.width) * size.height; }

/// The constants of this many stages fit in the 4 KiB of a kernel's arguments.
constexpr std::size_t max_chain = 12;

/// The threads of a block, and how many passes the block makes over rows further down.
struct LaunchShape {
  int columns = 32;
  int rows = 4;
  int passes = 1;
};

/// A unit of work that is enqueued as a whole. It reads one value from memory and writes another.
struct Step {
  enum class Kind { single, fused, user, model, upload, download };

  Kind kind = Kind::single;
  /// The step computes these values, and stores only the last. For a download, `chain` holds the
  /// value being downloaded.
  std::vector<std::size_t> chain;
  std::size_t from = ResolvedGraph::frame;
  /// If the step's input is cropped, this is the part of `from` that the step reads.
  std::optional<Rect> view{};

  std::optional<std::size_t> after{};
  std::size_t stream = 0;
  /// This is where the step's result lies in the arena, unless the result is an output.
  std::size_t offset = 0;
  std::size_t workspace_offset = 0;  ///< The kernel's scratch memory lies in the arena too.
  /// A download's size is kept here, because computing the size of arrays allocates.
  std::size_t download_bytes = 0;

  std::shared_ptr<const FusedKernel> fused{};
  LaunchShape shape{};

  [[nodiscard]] std::size_t to() const { return chain.back(); }
};

/// Returns the steps that the outputs need. If `fuses` is set, a step computes as many values as is
/// worthwhile.
[[nodiscard]] std::vector<Step> group(const ResolvedGraph& resolved, bool fuses);

}  // namespace cugrab::detail
