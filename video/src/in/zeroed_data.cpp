#include "zeroed_data.hpp"

#include <array>
#include <cstdint>

#include "cugrab/internal/wire.hpp"

namespace cugrab::detail {
namespace {

/// Zeros may pad a unit, at the end of the bytes or before a start code.
bool has_inner_zeros(std::string_view bytes) {
  static constexpr std::array<char, 8> zeros{};
  const std::string_view run(zeros.data(), zeros.size());
  for (std::size_t at = bytes.find(run); at != std::string_view::npos; at = bytes.find(run, at)) {
    at = bytes.find_first_not_of('\0', at);
    if (at != std::string_view::npos && bytes[at] != 1) return true;
  }
  return false;
}

}  // namespace

bool has_zeroed_nal_unit(std::string_view packet) noexcept {
  if (!has_inner_zeros(packet)) return false;
  // In MP4 and Matroska each unit follows its length, so padding may also come before a length.
  constexpr std::size_t length_bytes = 4;
  while (packet.size() >= length_bytes) {
    const std::size_t length =
        load<std::uint32_t>(reinterpret_cast<const std::uint8_t*>(packet.data()), ByteOrder::big);
    packet.remove_prefix(length_bytes);
    if (length == 0 || length > packet.size() || has_inner_zeros(packet.substr(0, length))) {
      return true;
    }
    packet.remove_prefix(length);
  }
  return false;
}

}  // namespace cugrab::detail
