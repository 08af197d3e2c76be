#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "producer_script.hpp"

namespace cugrab::test {

/// Says where the scripted producer puts the contents of a frame. Every pixel of its image is the
/// frame's number modulo 256, and every pixel of its confidence part is 255 less that. Its one
/// chunk holds the number.
struct ScriptedLayout {
  static constexpr std::size_t descriptor_bytes = 512;
  static constexpr std::size_t gap_bytes = 64;
  static constexpr std::size_t chunk_bytes = 8;
  static constexpr std::size_t tag_bytes = 8;

  ScriptedPayload payload;
  std::size_t width;
  std::size_t height;
  std::uint32_t format;
  std::size_t row_padding;
  bool has_chunk;

  [[nodiscard]] bool is_gendc() const {
    return payload == ScriptedPayload::gendc_in_flows ||
           payload == ScriptedPayload::gendc_in_one_buffer;
  }
  [[nodiscard]] bool has_confidence() const {
    return is_gendc() || payload == ScriptedPayload::parts;
  }
  [[nodiscard]] std::size_t image_bytes() const {
    return (width * (format >> 16U & 0xFFU) / 8 + row_padding) * height;
  }

  // These offsets are those in a single buffer.
  [[nodiscard]] std::size_t image_offset() const { return is_gendc() ? descriptor_bytes : 0; }
  [[nodiscard]] std::size_t confidence_offset() const {
    return image_offset() + image_bytes() + gap_bytes;
  }
  [[nodiscard]] std::size_t chunk_offset() const {
    if (has_confidence()) return confidence_offset() + width * height;
    return image_bytes() + (payload == ScriptedPayload::image_as_chunk ? tag_bytes : 0);
  }
  [[nodiscard]] std::size_t total_bytes() const {
    return chunk_offset() + (has_chunk ? chunk_bytes + tag_bytes : 0);
  }

  /// The flows are the descriptor, the image, and the confidence part with the chunk.
  [[nodiscard]] std::vector<std::size_t> segment_sizes() const;

  void write(const std::vector<std::uint8_t*>& segments, std::uint64_t number,
             ScriptedFault fault) const;
};

}  // namespace cugrab::test
