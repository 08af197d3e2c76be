#pragma once

#include <cstdint>
#include <optional>

namespace cugrab::detail::gentl {

/// Gives a stream's frames ids whose gaps count the lost frames. The ids are the producer's own
/// where those do so. But a producer's ids may wrap after 16 bits, may count only the frames that
/// found a buffer, or may be missing.
class ProducerNumbering {
 public:
  /// GigE Vision's ids wrap to 1, and all others to 0.
  explicit ProducerNumbering(bool skips_zero) : short_period_(skips_zero ? 65535 : 65536) {}

  /// `underruns` counts the frames that found no buffer before this frame's buffer was queued.
  [[nodiscard]] std::uint64_t next(std::optional<std::uint64_t> stated,
                                   std::uint64_t underruns) noexcept {
    if (!last_) {
      gaps_ = underruns;
      return *(last_ = last_stated_ = stated.value_or(1));
    }
    // An id that repeats belongs to a producer that does not number its frames.
    const std::uint64_t own = stated.value_or(last_stated_);
    std::uint64_t step = own == last_stated_ ? 1 : own - last_stated_;
    if (has_wrapped(own)) step += short_period_;
    last_stated_ = stated ? own : own + 1;

    shows_losses_ = shows_losses_ || step != 1;
    if (!shows_losses_ && underruns > gaps_) step += underruns - gaps_;
    gaps_ += step - 1;
    return *last_ += step;
  }

  /// Returns how many frames the ids so far have left out.
  [[nodiscard]] std::uint64_t gaps() const noexcept { return gaps_; }

 private:
  [[nodiscard]] bool has_wrapped(std::uint64_t stated) const noexcept {
    constexpr std::uint64_t longest_gap = 4096;
    return last_stated_ <= 65535 && stated < last_stated_ &&
           stated + short_period_ - last_stated_ <= longest_gap;
  }

  std::uint64_t short_period_;
  std::optional<std::uint64_t> last_;
  std::uint64_t last_stated_ = 0;
  std::uint64_t gaps_ = 0;
  bool shows_losses_ = false;
};

}  // namespace cugrab::detail::gentl
