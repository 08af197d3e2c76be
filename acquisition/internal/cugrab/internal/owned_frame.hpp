#pragma once

#include <cstddef>
#include <memory>

#include "cugrab/device.hpp"
#include "cugrab/frame.hpp"

namespace cugrab::detail {

class ChunkDecoder;
class RecordingReader;

/// Reads one frame into memory of its own, with its recorded numbers and times. `chunk_decoder` is
/// null if the recording has no description. Throws `InputError` if the frame fails its checksum.
[[nodiscard]] Frame read_frame(const RecordingReader& recording, std::size_t index,
                               const Device& device, std::shared_ptr<ChunkDecoder> chunk_decoder);

}  // namespace cugrab::detail
