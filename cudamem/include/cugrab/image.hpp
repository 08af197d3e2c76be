#pragma once

#include <cstddef>

#include "cugrab/buffer.hpp"
#include "cugrab/image_view.hpp"

namespace cugrab {

/// Pixels in a `Buffer` of their own, with that class's rules for ordering, threads and lifetime.
/// Pass the image itself to an operation; take a view for your own kernels and for the CPU.
class Image {
 public:
  /// A black image whose rows start at multiples of 16 bytes, unless packed rows share bytes.
  /// With `Memory::mapped` it is a page-locked host image.
  Image(const Device& device, Size size, PixelFormat format, Memory memory = Memory::automatic);
  Image(const Device& device, const ImageSpec& spec, Memory memory = Memory::automatic)
      : Image(device, spec.size, spec.format, memory) {}

  [[nodiscard]] const Device& device() const noexcept { return buffer_.device(); }
  [[nodiscard]] Memory memory() const noexcept { return buffer_.memory(); }
  [[nodiscard]] Size size() const noexcept { return size_; }
  [[nodiscard]] PixelFormat format() const noexcept { return format_; }
  [[nodiscard]] ImageSpec spec() const noexcept { return {size_, format_}; }

  /// The view for work enqueued on `stream` from now on. Does not block.
  [[nodiscard]] ImageView on(Stream& stream, Access access = Access::read_write) &;
  /// The same, for reading only.
  [[nodiscard]] ImageView on(Stream& stream) const&;
  ImageView on(Stream& stream) const&& = delete;

  /// The CPU's view, once the work that conflicts with `access` has run. It is the same memory that
  /// kernels use, except that `staged` and `device` images are downloaded first.
  [[nodiscard]] ImageView host(Access access = Access::read_write) &;
  /// The same, for reading only.
  [[nodiscard]] ImageView host() const&;
  [[nodiscard]] ImageView host() const&& = delete;

  // Internal.
  [[nodiscard]] detail::BufferState& buffer() const noexcept { return buffer_.state(); }

 private:
  friend class Operand;

  Size size_;
  PixelFormat format_;
  std::size_t pitch_;
  Buffer buffer_;
};

}  // namespace cugrab
