#pragma once

#include "aravis_report.hpp"
#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

/// Reads what a camera's features say about the frames that it is about to send. It adds a warning
/// to the request for each thing that this Aravis cannot receive correctly.
[[nodiscard]] PayloadRules payload_rules(const Source& source, const ReceiverRequest& request,
                                         ByteOrder tag_order);

}  // namespace cugrab::detail
