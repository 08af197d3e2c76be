#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace cugrab::detail {

/// Works out from frame ids how many frames were never seen.
///
/// Only a complete frame's id is trusted, since a damaged one may have lost the packet that carries
/// it. The incomplete frames since the last complete one explain that much of a gap, and the rest
/// were lost.
class FrameLedger {
 public:
  /// GigE Vision ids may be 16 bits wide, going from 65535 to 1.
  explicit FrameLedger(bool ids_may_wrap) : ids_may_wrap_(ids_may_wrap) {}

  void add_incomplete() noexcept {
    ++incomplete_;
    ++incomplete_in_gap_;
  }

  /// Returns the frame's sequence number.
  std::uint64_t add_complete(std::uint64_t id) noexcept {
    const std::uint64_t gap = last_id_ ? ids_between(*last_id_, id) : 0;
    lost_ += gap - std::min(gap, incomplete_in_gap_);
    incomplete_in_gap_ = 0;
    last_id_ = id;
    return complete_++ + lost_ + incomplete_;
  }

  [[nodiscard]] std::uint64_t lost() const noexcept { return lost_; }
  [[nodiscard]] std::uint64_t incomplete() const noexcept { return incomplete_; }

 private:
  [[nodiscard]] std::uint64_t ids_between(std::uint64_t last, std::uint64_t id) const noexcept {
    constexpr std::uint64_t highest_short_id = 65535;
    if (id > last) return id - last - 1;
    const bool wrapped = ids_may_wrap_ && id != 0 && id != last && last <= highest_short_id;
    // Otherwise the camera has restarted its count, and nothing is known about the gap.
    return wrapped ? highest_short_id - last + id - 1 : 0;
  }

  bool ids_may_wrap_;
  std::optional<std::uint64_t> last_id_;
  std::uint64_t complete_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t incomplete_ = 0;
  std::uint64_t incomplete_in_gap_ = 0;
};

}  // namespace cugrab::detail
