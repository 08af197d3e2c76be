#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "cugrab/frame.hpp"
#include "cugrab/internal/timeline.hpp"
#include "cugrab/internal/wire.hpp"

namespace cugrab::detail {

class ChunkStore;

constexpr std::size_t max_parts = 8;
/// A tag follows each chunk, with its id and its length.
constexpr std::size_t chunk_tag_bytes = 8;

/// A camera's time in nanoseconds is cut to these bits, which keeps differences from overflowing.
constexpr std::uint64_t camera_time_mask = (std::uint64_t{1} << 61U) - 1;

/// How a source numbers its frames, which decides what a gap between two ids means.
enum class FrameIds {
  recorded,  ///< The ids come from a file, and are always right.
  wide,      ///< The ids have 64 bits.
  gige,      ///< The ids may have 16 bits and go from 65535 to 1, and packets may be stale.
};

/// A range of bytes in one of a frame's flows.
struct Extent {
  std::size_t flow = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

struct PartReport {
  PartKind kind = PartKind::image;
  Extent extent;
  std::int64_t width = 0;
  std::int64_t height = 0;
  PixelFormat format{};
  std::int64_t row_padding_bytes = 0;
};

/// A replayed frame's place in the run that was recorded.
struct RecordedPosition {
  std::uint64_t sequence = 0;
  std::uint64_t connection = 0;
  /// At either end of a recording, these are the frames beyond it that the recording has lost.
  std::uint64_t lost_beyond = 0;
  bool has_uncounted_beyond = false;
};

/// Holds what a camera says about a frame. None of it can be trusted before `verify` has checked
/// it.
struct PayloadReport {
  std::optional<std::uint64_t> id;  ///< It is empty if the frame's first packet was lost.
  std::chrono::nanoseconds time{0};
  bool whole = false;  ///< No packet is missing. Only then are the following members filled in.

  std::array<PartReport, max_parts> parts{};
  std::size_t part_count = 0;
  /// This is where the chunks lie. Each is followed by a tag with its id and length, and the first
  /// may be the image.
  std::optional<Extent> chunks{};
  ByteOrder tag_order = ByteOrder::big;
  std::optional<RecordedPosition> original{};
  /// A receiver that has found the chunks itself keeps them here until the flow set is pushed
  /// again.
  const ChunkStore* copied_chunks = nullptr;
  /// A file whose length is not known beforehand sets this on the last frame of each pass.
  bool ends_pass = false;
  std::optional<PlayedPosition> played{};
};

}  // namespace cugrab::detail
