#pragma once

#include <limits>

#include "../aravis.hpp"
#include "claim.hpp"

namespace cugrab::detail {

/// Written into a buffer as it is queued. Aravis can return one untouched, with its old status.
constexpr guint64 no_frame_id = std::numeric_limits<guint64>::max();

/// What Aravis has read from a frame's packets. Its extents lie within the bytes that arrived.
[[nodiscard]] Claim read_claim(ArvBuffer* buffer, ByteOrder tag_order);

}  // namespace cugrab::detail
