#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "cugrab/image_view.hpp"

namespace cugrab::detail {

/// Names an emulated camera's registers, which have eight bytes each. A feature with a selector has
/// consecutive registers, in the order of the selector's values.
enum class Register : std::uint32_t {
  start,
  stop,
  reset,
  mode,
  width,
  height,
  offset_x,
  offset_y,
  format,
  big_endian,
  payload_size,
  line_pitch,
  frame_rate,
  replay_speed,
  exposure_us,
  gain_selector,
  gain_db,
  scene,

  trigger_selector,
  trigger_mode,
  trigger_source,
  trigger_software,
  line_rate,
  line_pulse,

  chunk_mode,
  chunk_selector,
  chunk_enable,
  chunk_enable_gain,
  chunk_enable_frame_id,
  chunk_enable_counter_value,
  chunk_layout,
  component_selector,
  intensity_enable,
  confidence_enable,
  separate_flows,
  row_alignment,
  payload_alignment,

  seed,
  frame_loss,
  packet_loss,
  lose_frame,
  fault,
  first_id,
  frame_count,
  clock_offset_s,
  clock_drift_ppm,
  unplug,
  unplug_every,
  unplug_time_s,

  link_speed_mbps,
  mtu,
  resend,
  extended_ids,
  packet_reordering,
  packet_duplication,

  line_selector,
  line_mode,
  line_mode_1,
  line_mode_2,
  line_source,
  line_source_1,
  line_source_2,
  line_inverter,
  line_inverter_1,
  line_inverter_2,
  line_status,
  line_status_1,
  line_status_2,
  line_edges,
  line_edges_1,
  line_edges_2,
  line_status_all,
  line_input,
  user_output_selector,
  user_output,
  user_output_1,
  user_output_2,
  user_output_all,

  exposure_auto,
  noise,
  black_level,
  vignetting,
  colour_cast,
  hot_pixels,
  dead_pixels,

  action_device_key,
  action_group_key,
  action_group_mask,
  event_selector,
  notify_exposure_start,
  notify_exposure_end,
  ptp_enable,
  ptp_latch,
  ptp_status,
  ptp_servo,
  ptp_offset,
  ptp_lock_time_s,
  ptp_master,
  timestamp_latch,
  timestamp,

  start_frame,

  count,
};

enum class TriggerSource { software, line1, line0, action };
enum class Chunk { exposure_time, gain, frame_id, counter_value, count };
enum class ChunkLayout { after_image, image_as_chunk };
enum class Fault { none, short_payload, oversize_image, oversize_padding, oversize_chunk };

/// Returns the id in a chunk's tag.
constexpr std::uint32_t chunk_id(Chunk chunk) { return 0xC0000001 + static_cast<unsigned>(chunk); }

/// Holds the values behind an emulated camera's features. Each is a 64-bit integer or a double.
class Registers {
 public:
  // GigE Vision leaves the addresses from 0xA000 to the maker.
  static constexpr std::uint64_t first_address = 0xA000;
  static constexpr std::size_t cell_bytes = 8;
  static constexpr auto count = static_cast<std::size_t>(Register::count);
  /// One feature is text, and lies at this address.
  static constexpr std::uint64_t text_address = 0xB000;
  static constexpr std::size_t text_bytes = 512;

  static constexpr std::uint64_t address(Register at) {
    return first_address + cell_bytes * static_cast<std::uint64_t>(at);
  }

  /// The result is empty unless an access covers exactly one register.
  static constexpr std::optional<Register> find(std::uint64_t address, std::size_t size) {
    const std::uint64_t offset = address - first_address;
    if (size != cell_bytes || offset % cell_bytes != 0 || offset / cell_bytes >= count) return {};
    return static_cast<Register>(offset / cell_bytes);
  }

  template <class Index>
  static constexpr Register selected(Register first, Index index) {
    return static_cast<Register>(static_cast<unsigned>(first) + static_cast<unsigned>(index));
  }

  /// `T` may be any integer, `bool` or enumeration.
  template <class T = std::uint64_t>
  [[nodiscard]] T get(Register at) const {
    return static_cast<T>(cells_[static_cast<std::size_t>(at)]);
  }

  template <class T>
  void set(Register at, T value) {
    cells_[static_cast<std::size_t>(at)] = static_cast<std::uint64_t>(value);
  }

  [[nodiscard]] double real(Register at) const {
    double value = 0;
    std::memcpy(&value, &cells_[static_cast<std::size_t>(at)], sizeof value);
    return value;
  }

  void set_real(Register at, double value) {
    std::memcpy(&cells_[static_cast<std::size_t>(at)], &value, sizeof value);
  }

  /// Returns the size and format that Width, Height and PixelFormat hold.
  [[nodiscard]] ImageSpec image() const {
    return {{get<int>(Register::width), get<int>(Register::height)},
            get<PixelFormat>(Register::format)};
  }

 private:
  std::array<std::uint64_t, count> cells_{};
};

}  // namespace cugrab::detail
