#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "../aravis.hpp"

namespace cugrab::detail {

/// An emulated camera's register addresses. Aravis's fake camera reads the first group itself.
enum class Register : std::uint32_t {
  vendor = 0x48,
  model = 0x68,
  serial = 0xD8,
  packet_size = 0xD04,
  frame_width = ARV_FAKE_CAMERA_REGISTER_WIDTH,
  frame_height = ARV_FAKE_CAMERA_REGISTER_HEIGHT,
  frame_format = ARV_FAKE_CAMERA_REGISTER_PIXEL_FORMAT,
  running = ARV_FAKE_CAMERA_REGISTER_ACQUISITION,
  mode = ARV_FAKE_CAMERA_REGISTER_ACQUISITION_MODE,
  period_us = ARV_FAKE_CAMERA_REGISTER_ACQUISITION_FRAME_PERIOD_US,

  // GigE Vision leaves the addresses from 0xA000 to the maker.
  frame_rate = 0xA000,
  exposure_us = 0xA008,
  gain_db = 0xA010,
  scene = 0xA018,
  file_format = 0xA01C,
};

/// The memory behind an emulated camera's features: big-endian integers and doubles.
class Registers {
 public:
  explicit Registers(ArvFakeCamera* camera) : camera_(camera) {}

  [[nodiscard]] std::uint32_t integer(Register at) const {
    guint32 value = 0;
    arv_fake_camera_read_register(camera_, address(at), &value);
    return value;
  }

  [[nodiscard]] double real(Register at) const {
    guint64 bits = 0;
    arv_fake_camera_read_memory(camera_, address(at), sizeof bits, &bits);
    bits = GUINT64_FROM_BE(bits);
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  template <class Integer>
  void set_integer(Register at, Integer value) const {
    arv_fake_camera_write_register(camera_, address(at), static_cast<guint32>(value));
  }

  void set_real(Register at, double value) const {
    guint64 bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    bits = GUINT64_TO_BE(bits);
    arv_fake_camera_write_memory(camera_, address(at), sizeof bits, &bits);
  }

  void set_text(Register at, const std::string& text) const {
    arv_fake_camera_write_memory(camera_, address(at), static_cast<guint32>(text.size() + 1),
                                 text.c_str());
  }

  static constexpr guint32 address(Register at) { return static_cast<guint32>(at); }

 private:
  ArvFakeCamera* camera_;
};

}  // namespace cugrab::detail
