#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "video_node.hpp"

namespace cugrab::detail {

// These controls belong to NVIDIA's driver for a Jetson's CSI cameras.
constexpr std::uint32_t tegra_gain = 0x009A2009;
constexpr std::uint32_t tegra_exposure = 0x009A200A;    ///< It counts microseconds.
constexpr std::uint32_t tegra_frame_rate = 0x009A200B;  ///< It counts millionths of a hertz.
constexpr std::uint32_t tegra_bypass_mode = 0x009A2064;
constexpr std::uint32_t tegra_preferred_stride = 0x009A206E;

/// One of a device's controls that holds a single number. Its calls throw as `check_driver` does.
class VideoControl {
 public:
  VideoControl(VideoNode& node, const v4l2_query_ext_ctrl& found) : node_(&node), found_(found) {}

  /// Returns a device's controls, with the headings of their classes among them.
  [[nodiscard]] static std::vector<VideoControl> all_of(VideoNode& node);
  [[nodiscard]] static std::optional<VideoControl> find(VideoNode& node, std::uint32_t id);

  /// Describes the control as it was found. Its id, type and name never change.
  [[nodiscard]] const v4l2_query_ext_ctrl& found() const noexcept { return found_; }
  /// Describes the control with its present range and flags.
  [[nodiscard]] v4l2_query_ext_ctrl query() const;
  /// Returns the text of a menu's item. The result is empty if the device lacks that item.
  [[nodiscard]] std::optional<std::string> item(std::uint32_t index) const;

  [[nodiscard]] std::int64_t get() const;
  void set(std::int64_t value) const;

 private:
  std::int64_t exchange(unsigned long request, std::int64_t value, const char* action) const;

  VideoNode* node_;
  v4l2_query_ext_ctrl found_;
};

}  // namespace cugrab::detail
