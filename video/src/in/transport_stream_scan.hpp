#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "part_headers.hpp"

namespace cugrab::detail {

/// Looks through an MPEG-TS file, from its start onward, for packets that are broken or missing.
class TransportStreamScan {
 public:
  explicit TransportStreamScan(const std::filesystem::path& path);

  /// The other calls are only for a file that is one.
  [[nodiscard]] bool is_transport_stream() const noexcept { return step_ != 0; }
  [[nodiscard]] bool ends_inside_packet() const noexcept { return file_.size() % step_ != 0; }

  /// Goes on to the packets that start before `end`. Returns the offset of the first fault so far.
  [[nodiscard]] std::optional<std::uint64_t> find_fault_before(std::uint64_t end);

 private:
  [[nodiscard]] bool is_next_packet_sound();

  PartHeaders file_;
  std::uint64_t step_ = 0;
  std::uint64_t next_ = 0;
  std::optional<std::uint64_t> fault_;
  /// Each stream counts its packets from 0 to 15. These are the latest counts, by stream id.
  std::array<std::optional<std::uint8_t>, 0x2000> counts_{};
  /// Where two files have been joined, the program table and then each stream count from 0 again.
  std::bitset<0x2000> may_restart_;
};

}  // namespace cugrab::detail
