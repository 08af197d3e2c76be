#include "payload_layout.hpp"

#include <fmt/format.h>

#include "aravis_versions.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

/// Tells whether the payload is exactly as large as rows padded to a power of two would make it.
bool looks_padded(std::uint64_t row, std::uint64_t rows, std::uint64_t payload_bytes) {
  for (std::uint64_t alignment = 2; alignment <= 4096; alignment *= 2) {
    const std::uint64_t pitch = (row + alignment - 1) / alignment * alignment;
    if (pitch > row && pitch * rows == payload_bytes) return true;
  }
  return false;
}

std::int64_t stated_row_padding(const Source& source, const ReceiverRequest& request) {
  const Size size = source.size();
  const std::uint64_t row = row_bytes(size.width, source.format());
  const FeatureValue stated = source.features().try_get("LinePitch").value_or(FeatureValue());
  if (const auto* pitch = std::get_if<std::int64_t>(&stated)) {
    const auto bytes = static_cast<std::uint64_t>(*pitch);
    if (bytes >= row && bytes <= request.payload_bytes / size.height) {
      return static_cast<std::int64_t>(bytes - row);
    }
  }
  if (looks_padded(row, size.height, request.payload_bytes)) {
    request.warn(
        "its rows may be padded, which Aravis reports only from 0.8.25. If the picture is sheared, "
        "set a Width that is a multiple of 64, or install a newer Aravis.");
  }
  return 0;
}

}  // namespace

PayloadRules payload_rules(const Source& source, const ReceiverRequest& request,
                           ByteOrder tag_order) {
  const FeatureMap& features = source.features();
  if (!aravis_abilities().accepts_short_frames &&
      starts_with(features.text_of("DeviceScanType"), "Line")) {
    request.warn(
        "a line-scan frame that ends early counts as incomplete, because Aravis delivers such "
        "frames only from 0.8.23.");
  }
  return {tag_order, pixel_codes_of(features),
          aravis_abilities().reports_layout ? 0 : stated_row_padding(source, request)};
}

}  // namespace cugrab::detail
