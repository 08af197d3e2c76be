#include "buffer_reader.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/internal/format_table.hpp"
#include "gendc.hpp"

namespace cugrab::detail::gentl {
namespace {

using std::chrono::nanoseconds;

/// Producers that cannot say how large an image is answer 0 as often as they fail.
std::int64_t positive_or(std::optional<std::uint64_t> value, std::int64_t otherwise) {
  return value.value_or(0) != 0 ? static_cast<std::int64_t>(*value) : otherwise;
}

/// The result is empty for a part that is not made of pixels.
std::optional<PartKind> kind_of_part(std::uint64_t type) {
  if (type == 1) return PartKind::image;
  if (type >= 2 && type <= 4) return PartKind::plane;
  if (type >= 5 && type <= 8) return PartKind::range;
  if (type == 9) return PartKind::confidence;
  return std::nullopt;
}

nanoseconds ticks_to_time(std::uint64_t ticks, std::uint64_t ticks_a_second) {
  const auto rest = static_cast<std::uint64_t>(static_cast<double>(ticks % ticks_a_second) * 1e9 /
                                               static_cast<double>(ticks_a_second));
  return nanoseconds((ticks / ticks_a_second * std::nano::den + rest) & camera_time_mask);
}

}  // namespace

BufferReader::BufferReader(const DataStream& stream, CameraFacts facts, std::size_t flows)
    : api_(stream.api()), stream_(stream.handle()), facts_(std::move(facts)), filled_(flows) {}

PayloadReport BufferReader::read(const AnnouncedBuffer& buffer, ChunkStore& chunks) noexcept {
  buffer_ = buffer.handle;
  announced_bytes_ = buffer.segments.front().size;
  PayloadReport report;
  report.id = ask(BufferInfo::frame_id);
  report.whole = !is_set(BufferInfo::is_incomplete) && !is_set(BufferInfo::is_too_large) &&
                 measure_segments(buffer) && add_contents(report, chunks);
  has_been_whole_ = report.whole;
  // A damaged frame may lack the packet that carries its time.
  report.time = report.whole ? last_time_ = time_of(report) : last_time_;
  return report;
}

template <class Value>
std::optional<std::uint64_t> BufferReader::ask(BufferInfo what) noexcept {
  constexpr int most_refusals = 4;
  constexpr int has_answered = -1;
  int& refusals = refusals_[static_cast<std::size_t>(what)];
  if (refusals == most_refusals) return std::nullopt;
  const auto answer = ask_number<Value>(api_.buffer_info, stream_, buffer_, what);
  if (answer) refusals = has_answered;
  // A damaged frame may lack what every whole frame has.
  if (refusals != has_answered && has_been_whole_) ++refusals;
  return answer;
}

bool BufferReader::is_set(BufferInfo what) noexcept {
  return ask<std::uint8_t>(what).value_or(0) != 0;
}

bool BufferReader::measure_segments(const AnnouncedBuffer& buffer) noexcept {
  const bool has_flows = filled_.size() > 1;
  for (std::uint32_t i = 0; i < filled_.size(); ++i) {
    const auto ask_segment = [&](auto type, SegmentInfo what) {
      return ask_number<decltype(type)>(api_.segment_info, stream_, buffer_, i, what);
    };
    if (has_flows && ask_segment(std::uint8_t{}, SegmentInfo::is_incomplete).value_or(0) != 0) {
      return false;
    }
    const auto bytes =
        has_flows ? ask_segment(std::size_t{}, SegmentInfo::filled) : ask(BufferInfo::filled);
    filled_[i] = buffer.segments[i];
    filled_[i].size = std::min(filled_[i].size, bytes.value_or(SIZE_MAX));
  }
  return true;
}

bool BufferReader::add_contents(PayloadReport& report, ChunkStore& chunks) noexcept {
  const auto type = static_cast<PayloadType>(ask(BufferInfo::payload_type).value_or(0));
  if (type == PayloadType::gendc || filled_.size() > 1) {
    const bool is_valid = read_gendc(filled_, report);
    for (std::size_t i = 0; i < report.part_count; ++i) {
      PixelFormat& format = report.parts[i].format;
      format = facts_.pixel_codes.format_of(static_cast<std::uint32_t>(format));
    }
    return is_valid;
  }

  const bool is_chunks = type == PayloadType::chunks || type == PayloadType::chunks_only;
  if (type == PayloadType::parts) {
    if (!add_parts(report)) return false;
  } else if (type == PayloadType::unknown || type == PayloadType::image ||
             (is_chunks && is_set(BufferInfo::has_image))) {
    if (!add_image(report)) return false;
  } else if (!is_chunks) {
    return false;  // The payload is compressed, or is a maker's own kind.
  }
  const bool has_chunks =
      is_chunks || ask<std::uint8_t>(BufferInfo::has_chunks).value_or(facts_.sends_chunks) != 0;
  return !has_chunks || add_chunks(report, chunks);
}

bool BufferReader::add_image(PayloadReport& report) noexcept {
  const Segment& segment = filled_.front();
  const std::uint64_t offset = ask(BufferInfo::image_offset).value_or(0);
  const auto rows = rows_of(ask(BufferInfo::height), ask(BufferInfo::delivered_rows));
  if (!rows || offset > segment.size) return false;
  report.parts[report.part_count++] = {
      PartKind::image,
      {0, segment.offset + offset, segment.size - offset},
      positive_or(ask(BufferInfo::width), facts_.image.size.width),
      *rows,
      image_format(),
      static_cast<std::int64_t>(ask(BufferInfo::row_padding).value_or(facts_.row_padding_bytes))};
  return true;
}

bool BufferReader::add_parts(PayloadReport& report) noexcept {
  const Segment& segment = filled_.front();
  std::uint32_t count = 0;
  if (api_.count_parts(stream_, buffer_, &count) != Status::ok) return false;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto ask_part = [&](PartInfo what) {
      return ask_number(api_.part_info, stream_, buffer_, i, what);
    };
    const std::optional<PartKind> kind = kind_of_part(ask_part(PartInfo::type).value_or(1));
    if (!kind) continue;
    // Parts may have gaps between them, which the count of filled bytes leaves out. The core checks
    // that each part lies inside the buffer.
    const std::uint64_t offset =
        ask_part(PartInfo::base).value_or(0) - reinterpret_cast<std::uintptr_t>(segment.data);
    const auto rows = rows_of(ask_part(PartInfo::height), ask_part(PartInfo::delivered_rows));
    const auto code = ask_part(PartInfo::format);
    if (!rows || offset > INT64_MAX || report.part_count == max_parts) return false;
    report.parts[report.part_count++] = {
        *kind,
        {0, segment.offset + offset, ask_part(PartInfo::size).value_or(0)},
        positive_or(ask_part(PartInfo::width), facts_.image.size.width),
        *rows,
        code ? facts_.pixel_codes.format_of(static_cast<std::uint32_t>(*code))
             : facts_.image.format,
        static_cast<std::int64_t>(ask_part(PartInfo::row_padding).value_or(0))};
  }
  return true;
}

bool BufferReader::add_chunks(PayloadReport& report, ChunkStore& chunks) noexcept {
  const Segment& segment = filled_.front();
  listed_.fill({});  // Some producers do not say how many entries they have written.
  std::size_t count = listed_.size();
  if (api_.list_chunks(stream_, buffer_, listed_.data(), &count) != Status::ok) {
    if (!facts_.tag_order || report.part_count > 1) return true;
    report.chunks = Extent{0, segment.offset, segment.size};
    report.tag_order = *facts_.tag_order;
    return true;
  }

  chunks.clear();
  report.copied_chunks = &chunks;
  for (std::size_t i = 0; i < std::min(count, listed_.size()); ++i) {
    const auto [id, offset, size] = listed_[i];
    if (!fits(offset, size, announced_bytes_)) return false;
    // A camera may send its image as a chunk, and its producer may not know.
    const bool is_image = size >= dense_bytes(facts_.image);
    if (is_image && report.part_count == 0) {
      const auto [width, height] = facts_.image.size;
      report.parts[report.part_count++] = {PartKind::image,
                                           {0, segment.offset + offset, size},
                                           width,
                                           height,
                                           facts_.image.format,
                                           facts_.row_padding_bytes};
    }
    if (!is_image && size > 0)
      chunks.add(static_cast<std::uint32_t>(id), segment.data + offset, size);
  }
  return true;
}

std::optional<std::int64_t> BufferReader::rows_of(std::optional<std::uint64_t> height,
                                                  std::optional<std::uint64_t> delivered) const {
  const std::int64_t planned = positive_or(height, facts_.image.size.height);
  const std::int64_t rows = positive_or(delivered, planned);
  return rows >= planned || facts_.may_end_early ? std::optional(rows) : std::nullopt;
}

PixelFormat BufferReader::image_format() noexcept {
  // GigE Vision's codes and PFNC's are the same, and some producers call their namespace unknown.
  const std::uint64_t space = ask(BufferInfo::format_namespace).value_or(0);
  const auto code = static_cast<std::uint32_t>(ask(BufferInfo::format).value_or(0));
  const bool is_pfnc =
      (space <= 1 || space == 4) && bits_per_pixel(static_cast<PixelFormat>(code)) != 0;
  const PixelFormat format = is_pfnc ? facts_.pixel_codes.format_of(code) : facts_.image.format;
  const bool is_swapped = bit_depth(format) > 8 && plain_format(format) == format &&
                          bit_depth(format) <= 16 &&
                          ask<std::int32_t>(BufferInfo::byte_order) == big_endian_pixels;
  return is_swapped ? big_endian(format) : format;
}

/// The first whole frame decides which clock the run's times come from.
nanoseconds BufferReader::time_of(const PayloadReport& report) noexcept {
  const auto may_use = [&](TimeSource source) {
    return time_source_ == TimeSource::undecided || time_source_ == source;
  };
  const auto use = [&](TimeSource source, nanoseconds time) {
    time_source_ = source;
    return time;
  };
  if (may_use(TimeSource::nanoseconds)) {
    if (const auto time = ask(BufferInfo::nanoseconds)) {
      return use(TimeSource::nanoseconds, nanoseconds(*time & camera_time_mask));
    }
  }
  if (may_use(TimeSource::ticks) && facts_.ticks_a_second != 0) {
    if (const auto ticks = ask(BufferInfo::ticks)) {
      return use(TimeSource::ticks, ticks_to_time(*ticks, facts_.ticks_a_second));
    }
  }
  if (may_use(TimeSource::descriptor) && report.time.count() != 0) {
    return use(TimeSource::descriptor, report.time);
  }
  if (!may_use(TimeSource::host)) return last_time_;
  return use(TimeSource::host, std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace cugrab::detail::gentl
