#pragma once

#include <array>
#include <optional>
#include <vector>

#include "announced_buffers.hpp"
#include "cugrab/internal/chunk_store.hpp"
#include "cugrab/internal/payload_report.hpp"
#include "pixel_codes.hpp"

namespace cugrab::detail::gentl {

/// Holds what the camera's features say about its frames. It stands in for whatever a producer does
/// not say about a buffer.
struct CameraFacts {
  ImageSpec image;
  std::int64_t row_padding_bytes = 0;
  PixelCodes pixel_codes;
  bool may_end_early = false;
  bool sends_chunks = false;
  /// It is empty unless the camera's link is known to put a tag after each chunk.
  std::optional<ByteOrder> tag_order;
  std::uint64_t ticks_a_second = 0;  ///< It is 0 if the rate is not known.
};

/// Asks a producer what a filled buffer holds. It allocates nothing.
class BufferReader {
 public:
  BufferReader(const DataStream& stream, CameraFacts facts, std::size_t flows);

  /// The report's id is the producer's, if it gives one. The report may point to `chunks`.
  [[nodiscard]] PayloadReport read(const AnnouncedBuffer& buffer, ChunkStore& chunks) noexcept;

 private:
  enum class TimeSource { undecided, nanoseconds, ticks, descriptor, host };

  template <class Value = std::uint64_t>
  [[nodiscard]] std::optional<std::uint64_t> ask(BufferInfo what) noexcept;
  [[nodiscard]] bool is_set(BufferInfo what) noexcept;

  [[nodiscard]] bool measure_segments(const AnnouncedBuffer& buffer) noexcept;
  [[nodiscard]] bool add_contents(PayloadReport& report, ChunkStore& chunks) noexcept;
  [[nodiscard]] bool add_image(PayloadReport& report) noexcept;
  [[nodiscard]] bool add_parts(PayloadReport& report) noexcept;
  [[nodiscard]] bool add_chunks(PayloadReport& report, ChunkStore& chunks) noexcept;
  /// The result is empty for an area-scan image that lacks rows.
  [[nodiscard]] std::optional<std::int64_t> rows_of(std::optional<std::uint64_t> height,
                                                    std::optional<std::uint64_t> delivered) const;
  [[nodiscard]] PixelFormat image_format() noexcept;
  [[nodiscard]] std::chrono::nanoseconds time_of(const PayloadReport& report) noexcept;

  const Api& api_;
  Handle stream_;
  CameraFacts facts_;
  /// A refusal can cost a producer far more than an answer, so a command that has only ever been
  /// refused is soon given up.
  std::array<int, 32> refusals_{};
  bool has_been_whole_ = false;  ///< The last frame was whole.
  TimeSource time_source_ = TimeSource::undecided;
  std::chrono::nanoseconds last_time_{0};

  // These describe the buffer that is being read.
  Handle buffer_ = nullptr;
  std::size_t announced_bytes_ = 0;
  std::vector<Segment> filled_;
  std::array<ListedChunk, 128> listed_{};
};

}  // namespace cugrab::detail::gentl
