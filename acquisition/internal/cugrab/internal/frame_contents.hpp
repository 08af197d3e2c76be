#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

#include "cugrab/flow_set_pool.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/chunk_store.hpp"
#include "cugrab/internal/payload_report.hpp"

namespace cugrab::detail {

class ChunkDecoder;

struct Part {
  PartKind kind = PartKind::image;
  std::size_t flow = 0;
  Layout layout;
};

/// Describes what a flow set holds. Every part is known to lie inside its flow.
struct FrameContents {
  std::array<Part, max_parts> parts{};
  std::size_t part_count = 0;
  ChunkStore chunks;
  std::shared_ptr<ChunkDecoder> chunk_decoder;
  std::optional<PlayedPosition> played;  ///< It is empty unless the frame comes from a file.
};

/// Describes the frames that the camera's settings called for when it started.
struct ExpectedPayload {
  FlowSetInfo needs;
  Size size;
  PixelFormat format{};
  /// A line-scan camera may end a frame before its last row, and the rows so far are an image.
  bool may_end_early = false;
};

/// Returns where a part lies in its flow. The result is empty if the part does not fit.
[[nodiscard]] std::optional<Layout> verify_part(const PartReport& report,
                                                const ExpectedPayload& expected) noexcept;

/// Checks a report about `flows`, which the CPU may read, and fills in `contents`. Returns false if
/// the frame is not whole, or if anything that the report describes does not fit.
[[nodiscard]] bool verify(const PayloadReport& report, const ExpectedPayload& expected,
                          const FlowSet& flows, FrameContents& contents) noexcept;

}  // namespace cugrab::detail
