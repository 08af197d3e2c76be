#pragma once

#include "cugrab/buffer.hpp"
#include "owned.hpp"

namespace cugrab::plugin {

/// Returns an allocator of `Memory::mapped`. Other elements see ordinary memory, and the device's
/// kernels read it in place.
[[nodiscard]] Owned<GstAllocator> make_mapped_allocator(const Device& device);

/// Returns the buffer behind memory from such an allocator, and null for any other memory.
[[nodiscard]] Buffer* mapped_buffer_of(GstMemory* memory);

}  // namespace cugrab::plugin
