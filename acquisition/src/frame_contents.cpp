#include "cugrab/internal/frame_contents.hpp"

#include <algorithm>
#include <optional>

#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab::detail {
namespace {

bool lies_inside(const Extent& extent, const FlowSetInfo& needs) {
  return extent.flow < needs.flows.size() &&
         fits(extent.offset, extent.bytes, needs.flows[extent.flow].size_bytes);
}

bool add_part(const PartReport& report, const ExpectedPayload& expected, FrameContents& contents) {
  const std::optional<Layout> layout = verify_part(report, expected);
  if (layout) contents.parts[contents.part_count++] = {report.kind, report.extent.flow, *layout};
  return layout.has_value();
}

/// Follows the tags from the end to the front, where an image of `image_bytes` may lie, with or
/// without a tag of its own. Returns the first chunk's length, or nothing if one does not fit.
std::optional<std::uint64_t> copy_chunks(const std::uint8_t* data, std::uint64_t end,
                                         std::uint64_t image_bytes, ByteOrder order,
                                         ChunkStore& store) {
  std::uint64_t length = 0;
  while (end >= image_bytes + chunk_tag_bytes) {
    const std::uint64_t tag = end - chunk_tag_bytes;
    length = load<std::uint32_t>(data + tag + 4, order);
    const bool is_image = image_bytes > 0 && length == tag;
    if (is_image) break;
    if (length > tag - image_bytes) return std::nullopt;
    end = tag - length;
    if (length > 0) store.add(load<std::uint32_t>(data + tag, order), data + end, length);
  }
  return length;
}

/// Returns the length in the tag of the first chunk, or 0 if the tags do not lead there.
std::uint64_t first_chunk_length(const std::uint8_t* data, std::uint64_t end, ByteOrder order) {
  while (end >= chunk_tag_bytes) {
    const std::uint64_t tag = end - chunk_tag_bytes;
    const std::uint64_t length = load<std::uint32_t>(data + tag + 4, order);
    if (length >= tag) return length == tag ? length : 0;
    end = tag - length;
  }
  return 0;
}

/// Not every trailer states a height, and Aravis passes none on, so the bytes that arrived decide.
PartReport with_rows_received(const PayloadReport& report, const ExpectedPayload& expected,
                              const FlowSet& flows) {
  PartReport part = report.parts.front();
  if (!lies_inside(part.extent, expected.needs) || !is_valid_size(part.width, part.height)) {
    return part;
  }
  const auto* data = static_cast<const std::uint8_t*>(flows[part.extent.flow].base());
  const bool holds_chunks = report.chunks && report.chunks->offset == part.extent.offset;
  const std::uint64_t bytes = holds_chunks ? first_chunk_length(data + part.extent.offset,
                                                                part.extent.bytes, report.tag_order)
                                           : part.extent.bytes;
  const std::uint64_t row_bits =
      part.row_padding_bytes == 0
          ? part.width * bits_per_pixel(part.format)
          : 8 * (row_bytes(static_cast<int>(part.width), part.format) + part.row_padding_bytes);
  const std::uint64_t rows = row_bits == 0 ? 0 : 8 * bytes / row_bits;
  if (rows > 0) part.height = std::min(part.height, static_cast<std::int64_t>(rows));
  return part;
}

bool add_chunks(const PayloadReport& report, const ExpectedPayload& expected, const FlowSet& flows,
                FrameContents& contents) {
  const Extent& extent = *report.chunks;
  if (!lies_inside(extent, expected.needs)) return false;
  const Part& first = contents.parts.front();
  const bool after_image =
      contents.part_count > 0 && first.flow == extent.flow && first.layout.offset == extent.offset;
  const std::optional<std::uint64_t> first_chunk_bytes = copy_chunks(
      static_cast<const std::uint8_t*>(flows[extent.flow].base()) + extent.offset, extent.bytes,
      after_image ? span_bytes(first.layout) : 0, report.tag_order, contents.chunks);
  if (!first_chunk_bytes) return false;

  // Some cameras announce nothing but chunks, and send the image as the first chunk. If that chunk
  // is too short for an image, the frame really has no image.
  if (contents.part_count == 0) {
    add_part({PartKind::image,
              {extent.flow, extent.offset, *first_chunk_bytes},
              expected.size.width,
              expected.size.height,
              expected.format},
             expected, contents);
  }
  return true;
}

}  // namespace

std::optional<Layout> verify_part(const PartReport& report,
                                  const ExpectedPayload& expected) noexcept {
  if (!lies_inside(report.extent, expected.needs) || !is_valid_size(report.width, report.height) ||
      bits_per_pixel(report.format) == 0 || report.row_padding_bytes < 0 ||
      report.row_padding_bytes > UINT32_MAX) {
    return std::nullopt;
  }
  const Size size{static_cast<int>(report.width), static_cast<int>(report.height)};
  const std::size_t pitch = report.row_padding_bytes == 0
                                ? dense_pitch({size, report.format})
                                : row_bytes(size.width, report.format) + report.row_padding_bytes;
  const Layout layout{size, report.format, pitch, report.extent.offset};
  if (span_bytes(layout) > report.extent.bytes) return std::nullopt;
  return layout;
}

bool verify(const PayloadReport& report, const ExpectedPayload& expected, const FlowSet& flows,
            FrameContents& contents) noexcept {
  contents.part_count = 0;
  contents.chunks.clear();
  if (!report.whole) return false;
  for (std::size_t i = 0; i < report.part_count; ++i) {
    const bool may_be_short = expected.may_end_early && report.part_count == 1;
    const PartReport part =
        may_be_short ? with_rows_received(report, expected, flows) : report.parts[i];
    if (!add_part(part, expected, contents)) return false;
  }
  if (report.chunks && !add_chunks(report, expected, flows, contents)) return false;
  if (report.copied_chunks != nullptr) contents.chunks = *report.copied_chunks;
  return contents.part_count > 0 || !contents.chunks.empty();
}

}  // namespace cugrab::detail
