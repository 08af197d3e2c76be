#pragma once

#include <cstddef>
#include <cstdint>

#include "gvcp.hpp"

// This file declares the control protocol's action commands and events.
namespace cugrab::detail::gvcp {

/// An action holds the device key, the group key and the mask in four bytes each. A scheduled
/// action adds its time in eight.
constexpr std::uint16_t action = 0x0100;
constexpr std::size_t action_bytes = 12;
constexpr std::size_t scheduled_action_bytes = 20;
constexpr std::uint8_t is_scheduled = 0x80;

constexpr std::uint16_t no_reference_time = 0x8013;
constexpr std::uint16_t action_overflow = 0x8015;
constexpr std::uint16_t action_late = 0x8016;

/// An event holds its size or 0, its id, the stream channel and the frame's id in two bytes each,
/// and a timestamp in eight. With `has_long_ids`, the frame's id comes in eight further bytes
/// before the timestamp. `event_data` appends the maker's own bytes.
constexpr std::uint16_t event = 0x00C0;
constexpr std::uint16_t event_data = 0x00C2;
constexpr std::size_t event_bytes = 16;
constexpr std::size_t long_event_bytes = 24;

/// These are flags in the register `capabilities`: events, actions, scheduled actions and PTP.
constexpr std::uint32_t can_synchronize = 0x08U | 0x40U | 1U << 17U | 1U << 19U;

constexpr std::uint32_t message_channels = 0x900;
constexpr std::uint32_t configuration = 0x954;
constexpr std::uint32_t sends_extended_statuses = 1U << 18U;  ///< It is a flag in `configuration`.
constexpr std::uint32_t message_port = 0xB00;
constexpr std::uint32_t message_address = 0xB10;
constexpr std::uint32_t message_timeout_ms = 0xB14;
constexpr std::uint32_t message_retries = 0xB18;

}  // namespace cugrab::detail::gvcp
