#include "gendc.hpp"

#include <algorithm>
#include <optional>

namespace cugrab::detail::gentl {
namespace {

/// One of a descriptor's headers, whose fields are little-endian.
class GendcHeader {
 public:
  /// The result is empty unless `size` bytes at `offset` lie inside the descriptor.
  static std::optional<GendcHeader> at(const Segment& descriptor, std::uint64_t offset,
                                       std::uint64_t size) {
    if (!fits(offset, size, descriptor.size)) return std::nullopt;
    return GendcHeader(descriptor.data + offset);
  }

  template <class Unsigned>
  [[nodiscard]] Unsigned field(std::size_t offset) const {
    return load<Unsigned>(bytes_ + offset, ByteOrder::little);
  }

 private:
  explicit GendcHeader(const std::uint8_t* bytes) : bytes_(bytes) {}

  const std::uint8_t* bytes_;
};

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

/// Calls `visit` with each of the `count` offsets that follow a header, until it returns false.
template <class Visit>
bool for_each_offset(const Segment& descriptor, uint64_t start, uint64_t count,
                     const Visit& visit) {
  const auto offsets = GendcHeader::at(descriptor, start, 8 * count);
  for (uint64_t i = 0; offsets && i < count; ++i) {
    if (!visit(offsets->field<uint64_t>(8 * i))) return false;
  }
  return offsets.has_value();
}

PartKind kind_of_component(uint64_t type, std::size_t parts) {
  constexpr uint64_t range = 4;
  constexpr uint64_t confidence = 6;
  constexpr uint64_t disparity = 7;
  if (type == range || type == disparity) return PartKind::range;
  if (type == confidence) return PartKind::confidence;
  return parts > 1 ? PartKind::plane : PartKind::image;
}

bool add_gendc_part(const std::vector<Segment>& filled, uint64_t start, PartKind kind,
                    PayloadReport& report) {
  constexpr uint16_t chunk_part = 0x4000;
  constexpr uint16_t image_part = 0x4200;
  const auto common = GendcHeader::at(filled.front(), start, 40);
  if (!common) return false;
  const auto type = common->field<uint16_t>(0);
  if (type != image_part && type != chunk_part) return true;
  const auto part = GendcHeader::at(filled.front(), start, 50);
  if (!part) return false;

  // A container in a single buffer has its flows one after another.
  const bool has_flows = filled.size() > 1;
  const std::size_t flow = has_flows ? part->field<uint16_t>(14) : 0;
  const auto offset = part->field<uint64_t>(has_flows ? 16 : 32);
  const auto size = part->field<uint64_t>(24);
  if (flow >= filled.size() || !fits(offset, size, filled[flow].size)) return false;
  Extent extent{flow, filled[flow].offset + offset, size};
  const auto padding = part->field<uint16_t>(48);

  if (type == chunk_part) {
    extent.bytes -= std::min<uint64_t>(padding, size);
    if (!report.chunks) report.chunks = extent;
    report.tag_order = ByteOrder::little;
    return true;
  }
  if (report.part_count == max_parts) return false;
  report.parts[report.part_count++] = {kind,
                                       extent,
                                       part->field<uint32_t>(40),
                                       part->field<uint32_t>(44),
                                       static_cast<PixelFormat>(part->field<uint32_t>(8)),
                                       padding};
  return true;
}

bool add_component(const std::vector<Segment>& filled, uint64_t start, PayloadReport& report) {
  constexpr uint64_t header_bytes = 48;
  constexpr unsigned invalid_flag = 1;
  const auto component = GendcHeader::at(filled.front(), start, header_bytes);
  if (!component) return false;
  if ((component->field<uint16_t>(2) & invalid_flag) != 0) return true;
  if (report.part_count == 0) {
    report.time = std::chrono::nanoseconds(component->field<uint64_t>(24) & camera_time_mask);
  }
  const auto parts = component->field<uint16_t>(46);
  const PartKind kind = kind_of_component(component->field<uint64_t>(32), parts);
  return for_each_offset(filled.front(), start + header_bytes, parts,
                         [&](uint64_t part) { return add_gendc_part(filled, part, kind, report); });
}

}  // namespace

bool read_gendc(const std::vector<Segment>& filled, PayloadReport& report) noexcept {
  constexpr uint64_t header_bytes = 56;
  constexpr uint32_t signature = 0x43444E47;  // "GNDC"
  const auto container = GendcHeader::at(filled.front(), 0, header_bytes);
  return container && container->field<uint32_t>(0) == signature &&
         for_each_offset(filled.front(), header_bytes, container->field<uint32_t>(52),
                         [&](uint64_t start) { return add_component(filled, start, report); });
}

}  // namespace cugrab::detail::gentl
