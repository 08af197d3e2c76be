#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "announced_buffers.hpp"
#include "cugrab/internal/payload_report.hpp"

namespace cugrab::detail::gentl {

/// Reads the descriptor of a GenDC container, which starts the first segment, and adds its images,
/// its chunks and its timestamp to `report`. Each segment's size is the number of bytes that the
/// producer has filled. Returns false if anything lies outside them. The parts' formats are still
/// the camera's codes.
[[nodiscard]] bool read_gendc(const std::vector<Segment>& filled, PayloadReport& report) noexcept;

}  // namespace cugrab::detail::gentl
