#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cugrab/device.hpp"
#include "cugrab/image_view.hpp"

namespace cugrab::detail {

class BufferState;

/// Decodes a camera's Motion JPEG frames, which may lack their Huffman tables and their end marker.
/// It uses nvJPEG where it can, and otherwise libjpeg-turbo. One thread at a time may use it.
class MjpegDecoder {
 public:
  enum class Result { damaged, by_cpu, by_gpu };

  /// Frames of up to `max_bytes` are decoded with no allocation but the codec's own.
  MjpegDecoder(const Device& device, std::size_t max_bytes);

  [[nodiscard]] bool has_gpu() const noexcept;

  /// Decodes a frame into RGB8 without padding at the start of `out`, and waits for the result. A
  /// frame of another size is damaged. The caller must be the buffer's only user, and must have
  /// reclaimed it. Throws `DeviceError` if the GPU fails.
  [[nodiscard]] Result decode(const std::uint8_t* data, std::size_t bytes, BufferState& out,
                              Size size);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cugrab::detail
