#include "transport_stream_scan.hpp"

#include <utility>

namespace cugrab::detail {
namespace {

constexpr std::uint64_t transport_packet_bytes = 188;
constexpr std::uint64_t transport_sync_byte = 0x47;

}  // namespace

TransportStreamScan::TransportStreamScan(const std::filesystem::path& path) : file_(path) {
  // Camcorders write four bytes of time before each packet.
  for (const std::uint64_t prefix_bytes : {4, 0}) {
    const std::uint64_t step = transport_packet_bytes + prefix_bytes;
    const auto starts_packet = [&](std::uint64_t packet) {
      file_.read_at(packet * step + prefix_bytes);
      return file_.number(0) == transport_sync_byte;
    };
    if (starts_packet(0) && starts_packet(1) && starts_packet(2)) step_ = step;
  }
}

std::optional<std::uint64_t> TransportStreamScan::find_fault_before(std::uint64_t end) {
  for (; !fault_ && next_ < end && next_ + step_ <= file_.size(); next_ += step_) {
    if (!is_next_packet_sound()) fault_ = next_;
  }
  return fault_;
}

bool TransportStreamScan::is_next_packet_sound() {
  file_.read_at(next_ + step_ - transport_packet_bytes);
  const bool has_error_flag = (file_.number(1) & 0x80U) != 0;
  if (file_.number(0) != transport_sync_byte || has_error_flag) return false;

  const std::uint64_t stream = file_.number(1, 2) & 0x1FFFU;
  const std::uint64_t flags = file_.number(3);
  const auto count = static_cast<std::uint8_t>(flags & 0xFU);
  if (stream == 0 && count == 0) may_restart_.set();
  const bool is_table_or_padding = stream < 0x20 || stream == 0x1FFF;
  if (is_table_or_padding || (flags & 0x10U) == 0) return true;

  const std::optional<std::uint8_t> before = std::exchange(counts_[stream], count);
  const bool announces_jump =
      (flags & 0x20U) != 0 && file_.number(4) > 0 && (file_.number(5) & 0x80U) != 0;
  const bool restarts = announces_jump || (may_restart_[stream] && count <= 1);
  may_restart_.reset(stream);
  // A packet may be sent twice.
  return !before || restarts || count == *before || count == (*before + 1) % 16;
}

}  // namespace cugrab::detail
