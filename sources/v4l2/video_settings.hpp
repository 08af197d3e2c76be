#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "video_controls.hpp"
#include "video_formats.hpp"
#include "video_queue.hpp"

namespace cugrab::detail {

template <class Number>
struct SettingRange {
  Number low{};
  Number high{};
  Number step{1};
};

/// Chooses a device's format, size and rate. V4L2 takes these together, and silently takes the
/// nearest that it has. A program sets them one by one, so its wishes are kept here and are
/// compared with the driver's answer before any frame comes. Calls throw as `check_driver` does.
class VideoSettings : Immovable {
 public:
  enum Side { width, height };

  /// `board` is the device tree's list of compatible boards. Throws `InputError` if the device has
  /// no format that cugrab can take.
  VideoSettings(VideoNode& node, VideoQueue& queue, std::uint32_t buffer_type, std::string board);

  /// Tells whether the driver is NVIDIA's own for a Jetson.
  [[nodiscard]] bool is_tegra() const noexcept { return bypass_.has_value(); }

  [[nodiscard]] DriverFormat current() const;
  /// Throws `InputError` if the driver does not give the size that was set.
  [[nodiscard]] VideoLayout layout() const;
  /// Readies the driver for a run, and returns warnings. From now on, a size that is not set again
  /// may follow another setting.
  [[nodiscard]] std::vector<std::string> prepare_run();

  /// Returns the fourcc that the device has for the named format, or 0.
  [[nodiscard]] std::uint32_t offered(const std::string& name) const;
  void set_format(std::uint32_t fourcc);
  /// Call this after setting a control. Flipping a sensor, for one, changes its Bayer pattern.
  void list_formats();

  [[nodiscard]] std::int64_t side(Side which) const;
  [[nodiscard]] SettingRange<std::int64_t> side_range(Side which) const;
  void set_side(Side which, std::int64_t pixels);

  /// The result is empty if the driver does not tell its rate.
  [[nodiscard]] std::optional<double> rate_hz() const;
  [[nodiscard]] SettingRange<double> rate_range() const;
  void set_rate(double hz);

  [[nodiscard]] std::int64_t row_alignment() const noexcept { return row_alignment_; }
  void set_row_alignment(std::int64_t bytes);

  int sample_shift = -1;  ///< A negative shift is chosen by the board.

 private:
  using Sides = std::array<std::uint32_t, 2>;

  /// These return all that a driver lists, or else the one range that it states.
  [[nodiscard]] std::vector<v4l2_frmsizeenum> sizes_of(std::uint32_t fourcc) const;
  [[nodiscard]] std::vector<v4l2_frmivalenum> intervals() const;
  [[nodiscard]] std::vector<Sides> listed_sizes(std::uint32_t fourcc) const;
  [[nodiscard]] std::string size_advice(std::uint32_t fourcc) const;
  [[nodiscard]] int shift_for(PixelFormat format) const;
  void apply(std::uint32_t fourcc);
  void write_rate(double hz);

  VideoNode& node_;
  VideoQueue& queue_;
  std::uint32_t type_;
  std::string board_;
  std::optional<VideoControl> bypass_;
  std::optional<VideoControl> stride_;
  std::optional<VideoControl> rate_control_;

  std::vector<std::uint32_t> fourccs_;
  Sides wished_{};  ///< A side is 0 unless it has been set since the last run.
  std::optional<double> wished_hz_;
  std::uint32_t row_alignment_ = 1;
};

}  // namespace cugrab::detail
