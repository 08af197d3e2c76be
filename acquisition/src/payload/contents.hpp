#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "chunk_store.hpp"
#include "claim.hpp"
#include "cugrab/flow_set_pool.hpp"
#include "cugrab/internal/buffer_state.hpp"

namespace cugrab::detail {

class ChunkReader;

struct Part {
  PartKind kind = PartKind::image;
  std::size_t flow = 0;
  Layout layout;
};

/// What a flow set holds. Every part is known to lie inside its flow.
struct Contents {
  std::array<Part, max_parts> parts{};
  std::size_t part_count = 0;
  ChunkStore chunks;
  std::shared_ptr<ChunkReader> chunk_reader;
};

/// What the camera's settings promised when it started.
struct Promise {
  FlowSetInfo needs;
  Size size;
  PixelFormat format{};
};

/// From its first byte to its last. The last row need not have its padding.
[[nodiscard]] inline std::uint64_t span_bytes(const Layout& layout) {
  if (layout.pitch == 0) return dense_bytes({layout.size, layout.format});
  return layout.pitch * static_cast<std::uint64_t>(layout.size.height - 1) +
         row_bytes(layout.size.width, layout.format);
}

/// Checks a claim about `flows`, which the CPU may read, and fills in `contents`. False if the
/// frame is not whole, or if anything that it describes does not fit.
[[nodiscard]] bool verify(const Claim& claim, const Promise& promise, const FlowSet& flows,
                          Contents& contents) noexcept;

}  // namespace cugrab::detail
