#pragma once

#include <string_view>

namespace cugrab {

/// Where a buffer lives, and so how a kernel reaches it. docs/memory.md compares the kinds.
enum class Memory {
  automatic,       ///< `mapped` on an integrated GPU, `staged` on a discrete one.
  mapped,          ///< Pinned host memory that kernels read in place.
  write_combined,  ///< Like `mapped`, but uncached: the CPU writes it quickly and reads it slowly.
  registered,      ///< Ordinary memory, pinned and mapped afterwards.
  managed,         ///< Unified memory, which the CPU and the streams take in turn.
  staged,          ///< Pinned host memory with a twin on the GPU, copied when the other side asks.
  device,          ///< GPU memory. A camera cannot write it.
  host,            ///< Ordinary memory. A GPU cannot reach it.
};

/// What the caller is about to do with a buffer. It decides what is waited for and what is copied.
enum class Access {
  read,
  write,  ///< Replaces everything: the old contents need not be brought over.
  read_write,
};

/// The name on the command line: "auto", "mapped", "write-combined" and so on.
[[nodiscard]] std::string_view to_string(Memory memory);

/// The inverse of `to_string`. Throws `InputError`, with the choices, for any other text.
[[nodiscard]] Memory parse_memory(std::string_view name);

}  // namespace cugrab
