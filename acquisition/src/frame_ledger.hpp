#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace cugrab::detail {

/// Accounts for every frame from the first to the last id seen on each connection.
///
/// A damaged frame may have lost the packet with its id. It is counted when the next id shows a gap
/// for it to fill; the rest of that gap was lost.
class FrameLedger {
 public:
  /// GigE Vision ids may be 16 bits wide, going from 65535 to 1.
  explicit FrameLedger(bool ids_may_wrap) : ids_may_wrap_(ids_may_wrap) {}

  /// Nothing is known about the gap before the next id.
  void begin_connection() noexcept { last_id_.reset(); }

  /// Returns the frame's sequence number.
  std::uint64_t add_complete(std::uint64_t id) noexcept {
    const std::uint64_t gap = last_id_ ? ids_between(*last_id_, id) : 0;
    const std::uint64_t explained = std::min(gap, without_id_);
    incomplete_ += explained;
    lost_ += gap - explained;
    sent_ += gap;
    without_id_ = 0;
    last_id_ = id;
    return sent_++;
  }

  void add_incomplete(std::optional<std::uint64_t> id) noexcept {
    if (!id) {
      ++without_id_;
    } else if (!is_echo(*id)) {
      add_complete(*id);
      ++incomplete_;
    }
  }

  [[nodiscard]] std::uint64_t sent() const noexcept { return sent_; }
  [[nodiscard]] std::uint64_t lost() const noexcept { return lost_; }
  [[nodiscard]] std::uint64_t incomplete() const noexcept { return incomplete_; }

 private:
  static constexpr std::uint64_t highest_short_id = 65535;

  [[nodiscard]] bool wraps(std::uint64_t from, std::uint64_t to) const noexcept {
    return ids_may_wrap_ && to != 0 && to < from && from <= highest_short_id;
  }

  [[nodiscard]] std::uint64_t ids_between(std::uint64_t last, std::uint64_t id) const noexcept {
    if (id > last) return id - last - 1;
    const std::uint64_t gap = highest_short_id - last + id - 1;
    // Otherwise the camera has restarted its count.
    return wraps(last, id) && (id > 1 || gap < highest_short_id / 2) ? gap : 0;
  }

  /// A packet that is resent too late can reopen a frame that has been counted.
  [[nodiscard]] bool is_echo(std::uint64_t id) const noexcept {
    constexpr std::uint64_t recent = 100;
    if (!last_id_) return false;
    return *last_id_ - id + (wraps(id, *last_id_) ? highest_short_id : 0) <= recent;
  }

  bool ids_may_wrap_;
  std::optional<std::uint64_t> last_id_;
  std::uint64_t sent_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t incomplete_ = 0;
  std::uint64_t without_id_ = 0;
};

}  // namespace cugrab::detail
