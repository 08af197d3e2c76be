#pragma once

#include <cstddef>
#include <memory>

#include "cugrab/device.hpp"
#include "cugrab/frame.hpp"

// These frames have memory of their own, and so they keep no buffer from any camera.
namespace cugrab::detail {

class ChunkDecoder;
class RecordingReader;

/// Copies the frame's parts, chunks and numbers, for the same device. The pixels are those that
/// the CPU sees.
[[nodiscard]] Frame copy_frame(const Frame& frame);

/// Reads one frame, with its recorded numbers and times. `chunk_decoder` is null if the recording
/// has no description. Throws `InputError` if there is no such frame, or if it fails its checksum.
[[nodiscard]] Frame read_frame(const RecordingReader& recording, std::size_t index,
                               const Device& device, std::shared_ptr<ChunkDecoder> chunk_decoder);

}  // namespace cugrab::detail
