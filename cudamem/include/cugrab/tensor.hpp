#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "cugrab/buffer.hpp"
#include "cugrab/image_view.hpp"

namespace cugrab {

enum class TensorLayout { nchw, nhwc };
enum class TensorType { f32, f16 };

/// One image as a batch of one, without padding.
struct TensorSpec {
  Size size;
  int channels = 3;
  TensorLayout layout = TensorLayout::nchw;
  TensorType type = TensorType::f32;

  /// In the order of the layout.
  [[nodiscard]] std::array<int, 4> shape() const noexcept;
  [[nodiscard]] std::size_t size_bytes() const noexcept;

  friend bool operator==(const TensorSpec& a, const TensorSpec& b) noexcept {
    return a.size == b.size && a.channels == b.channels && a.layout == b.layout && a.type == b.type;
  }
  friend bool operator!=(const TensorSpec& a, const TensorSpec& b) noexcept { return !(a == b); }
};

/// Such as "1x3x480x640 f32".
[[nodiscard]] std::string to_string(const TensorSpec& spec);

/// Numbers in a `Buffer` of their own, with that class's rules for ordering, threads and lifetime.
class Tensor {
 public:
  /// All zero. It has 1 or 3 channels.
  Tensor(const Device& device, const TensorSpec& spec, Memory memory = Memory::automatic);

  [[nodiscard]] const Device& device() const noexcept { return buffer_.device(); }
  [[nodiscard]] const TensorSpec& spec() const noexcept { return spec_; }

  /// The pointer for work enqueued on `stream` from now on. Does not block.
  [[nodiscard]] void* on(Stream& stream, Access access = Access::read_write) & {
    return buffer_.on(stream, access);
  }

  /// The CPU's pointer, once the work that writes the tensor has run.
  [[nodiscard]] const void* host() const&;
  [[nodiscard]] const void* host() const&& = delete;

  // Internal.
  [[nodiscard]] detail::BufferState& buffer() const noexcept { return buffer_.state(); }

 private:
  TensorSpec spec_;
  Buffer buffer_;
};

}  // namespace cugrab
