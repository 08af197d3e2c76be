#pragma once

#include <cstdint>
#include <optional>

namespace cugrab::detail {

struct InletNumber {
  std::uint64_t id = 0;
  /// It counts every frame from 0, including the frames that the gaps in the ids stand for.
  std::uint64_t sequence = 0;
  bool has_restarted = false;  ///< The id is lower than the one before, so the gap is unknown.
};

/// Numbers the frames that a program supplies, with or without ids of its own.
class FrameNumbering {
 public:
  InletNumber next(std::optional<std::uint64_t> given_id) noexcept {
    const std::uint64_t id = given_id.value_or(last_id_ + 1);
    // An id that repeats leaves no gap, because some cameras do not number their frames.
    if (follows_last_ && id > last_id_) count_ += id - last_id_ - 1;
    const InletNumber number{id, count_++, follows_last_ && id < last_id_};
    last_id_ = id;
    follows_last_ = true;
    return number;
  }

  /// The next id then leaves no gap, whatever it is.
  void start_afresh() noexcept { follows_last_ = false; }
  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

 private:
  std::uint64_t last_id_ = 0;
  bool follows_last_ = false;
  std::uint64_t count_ = 0;
};

}  // namespace cugrab::detail
