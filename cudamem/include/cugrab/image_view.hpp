#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "cugrab/memory.hpp"
#include "cugrab/pixel_format.hpp"

namespace cugrab {

namespace detail {
class BufferState;
struct StreamState;
}  // namespace detail

/// In pixels. An image has 1 to 65,535 on each side, and at most 2^28 in all.
struct Size {
  int width = 0;
  int height = 0;

  friend bool operator==(Size a, Size b) noexcept {
    return a.width == b.width && a.height == b.height;
  }
  friend bool operator!=(Size a, Size b) noexcept { return !(a == b); }
};

/// Such as "640x480".
[[nodiscard]] std::string to_string(Size size);

/// The bytes that `width` pixels take, without padding.
[[nodiscard]] constexpr std::size_t row_bytes(int width, PixelFormat format) {
  const auto bits = static_cast<std::size_t>(bits_per_pixel(format));
  return (static_cast<std::size_t>(width) * bits + 7) / 8;
}

/// Pixels that something else owns. Cheap to copy; it keeps nothing alive.
class ImageView {
 public:
  /// Wraps memory of yours, at any alignment. A pitch of 0 means rows without padding. For a GPU
  /// stream, give the device's pointer and say which kind of memory it is; ordering and lifetime
  /// are then yours to keep.
  ImageView(void* data, Size size, PixelFormat format, std::size_t pitch_bytes = 0,
            Memory memory = Memory::host);

  template <class T = std::uint8_t>
  [[nodiscard]] T* data() const noexcept {
    return static_cast<T*>(data_);
  }

  template <class T = std::uint8_t>
  [[nodiscard]] T* row(int y) const noexcept {
    void* start = data() + static_cast<std::size_t>(y) * pitch_;
    return static_cast<T*>(start);
  }

  [[nodiscard]] Size size() const noexcept { return size_; }
  [[nodiscard]] int width() const noexcept { return size_.width; }
  [[nodiscard]] int height() const noexcept { return size_.height; }
  [[nodiscard]] PixelFormat format() const noexcept { return format_; }

  /// The bytes from the start of one row to the start of the next.
  [[nodiscard]] std::size_t pitch() const noexcept { return pitch_; }

  /// The bytes of a row that hold pixels.
  [[nodiscard]] std::size_t row_bytes() const noexcept {
    return cugrab::row_bytes(size_.width, format_);
  }

  /// What `data()` points into: `host` for every view from `host()`, and `device` for a stream's
  /// view of staged memory.
  [[nodiscard]] Memory memory() const noexcept { return memory_; }

 private:
  friend class detail::BufferState;
  friend class Operand;

  void* data_;
  Size size_;
  PixelFormat format_;
  std::size_t pitch_;
  Memory memory_;
  const detail::StreamState* stream_ = nullptr;  // Set if the view came from `on()`.
};

}  // namespace cugrab
