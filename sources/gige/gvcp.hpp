#pragma once

#include <cstddef>
#include <cstdint>

// This file declares the parts of GigE Vision's control protocol that cugrab speaks itself.
//
// A message starts with four 16-bit fields. In a command, they are the key with its flags, the
// command, the length of the rest, and an id. In an answer, they are a status, the command plus
// one, the length, and the same id.
namespace cugrab::detail::gvcp {

constexpr std::uint16_t port = 3956;
constexpr std::size_t header_bytes = 8;
constexpr std::uint8_t key = 0x42;
constexpr std::uint8_t wants_answer = 0x01;
constexpr std::uint8_t has_long_ids = 0x10;             ///< It is a flag of the command `resend`.
constexpr std::uint8_t may_answer_by_broadcast = 0x10;  ///< It is a flag of the command `discover`.
constexpr std::uint32_t can_resend = 0x04;  ///< It is a flag in the register `capabilities`.

enum Command : std::uint16_t {
  discover = 0x02,
  force_ip = 0x04,
  resend = 0x40,
  read_register = 0x80,
  write_register = 0x82,
  read_memory = 0x84,
  write_memory = 0x86,
};

enum Status : std::uint16_t {
  success = 0,
  not_implemented = 0x8001,
  invalid_parameter = 0x8002,
  write_protected = 0x8004,
  access_denied = 0x8006,
};

/// It is a flag in the registers `ip_methods` and `supported_ip_methods`.
constexpr std::uint32_t uses_persistent_address = 0x01;

/// The body of the command `force_ip` has its fields at these offsets.
enum ForceIpBody : std::size_t {
  forced_mac = 2,
  forced_address = 20,
  forced_mask = 36,
  forced_gateway = 52,
  force_ip_bytes = 56,
};

/// Every camera has these registers.
enum Bootstrap : std::uint32_t {
  version = 0x00,
  device_mode = 0x04,
  mac_address = 0x0A,
  supported_ip_methods = 0x10,
  ip_methods = 0x14,
  ip_address = 0x24,
  subnet_mask = 0x34,
  gateway = 0x44,
  vendor_name = 0x48,
  model_name = 0x68,
  serial_number = 0xD8,
  user_name = 0xE8,
  discovery_end = 0xF8,  ///< An answer to `discover` holds everything before this.
  description_url = 0x200,
  persistent_address = 0x64C,
  persistent_mask = 0x65C,
  persistent_gateway = 0x66C,
  stream_channels = 0x904,
  capabilities = 0x934,
  heartbeat_ms = 0x938,
  ticks_a_second = 0x93C,
  privilege = 0xA00,
  stream_port = 0xD00,
  packet_size = 0xD04,
  packet_delay = 0xD08,
  stream_address = 0xD18,
  stream_source_port = 0xD1C,
  bootstrap_end = 0x1000,
};

}  // namespace cugrab::detail::gvcp
