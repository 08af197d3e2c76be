#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "colour_plane.hpp"
#include "cugrab/image.hpp"
#include "cugrab/operation.hpp"

namespace cugrab::detail {

/// Sums frames of one size and format exactly, on the CPU. Only the constructor allocates for that.
class FrameAverage {
 public:
  /// The sums of this many 16-bit frames fit in 32 bits.
  static constexpr std::uint64_t max_frames = 65536;

  /// The format is any integer format with a name. With `counts_changes`, the planes have
  /// `changes`.
  FrameAverage(const ImageSpec& frames, bool counts_changes);

  /// `frame` is a view from `host()` with the constructor's size and format.
  void add(const ImageView& frame);
  [[nodiscard]] std::uint64_t frame_count() const noexcept { return frame_count_; }

  // These need at least one frame.
  [[nodiscard]] Image image(bool one_row) const;
  [[nodiscard]] std::vector<ColourPlane> planes() const;
  /// Returns the share of all frames' samples that were at or near full scale. A sample counts only
  /// beside another such sample of its colour, so that hot pixels do not count.
  [[nodiscard]] double saturated_share() const;

 private:
  template <class Sample>
  void add_samples(const ImageView& frame);

  ImageSpec plain_;
  std::size_t row_samples_;
  std::optional<Operation> to_plain_;
  std::optional<Image> converted_;
  std::vector<std::uint32_t> sums_;
  std::vector<std::uint16_t> previous_;
  std::vector<std::uint16_t> changes_;
  std::uint64_t frame_count_ = 0;
  std::uint64_t saturated_ = 0;
};

}  // namespace cugrab::detail
