#pragma once

#include <string_view>

namespace cugrab::detail {

/// Tells whether a packet of H.264 or H.265 has a run of zeros inside a NAL unit, which no encoder
/// writes. Disks and downloads leave such runs, and a decoder often makes a picture of them.
[[nodiscard]] bool has_zeroed_nal_unit(std::string_view packet) noexcept;

}  // namespace cugrab::detail
