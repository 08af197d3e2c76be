#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "cugrab/buffer.hpp"
#include "cugrab/device.hpp"

namespace cugrab {

namespace detail {
class PoolState;
class SourceMemory;
}  // namespace detail

/// Describes a flow, which is one memory region of a frame. Most cameras have one flow.
struct FlowInfo {
  std::size_t size_bytes = 0;
  std::size_t alignment_bytes = 1;
};

/// Describes the flows that a camera needs for one frame.
struct FlowSetInfo {
  std::vector<FlowInfo> flows;
  /// A camera whose driver has buffers of its own offers them to a pool through this member. It is
  /// no part of the interface.
  std::weak_ptr<detail::SourceMemory> source_memory{};
};

/// A flow set is the memory for one frame, with a buffer for each flow.
using FlowSet = std::vector<Buffer>;

/// Makes one flow's buffer, usually by passing memory of its own to `Buffer::adopt`.
using FlowAllocator = std::function<Buffer(const FlowInfo&)>;

/// Holds the memory that a camera writes its frames into. It serves one acquisition at a time.
///
/// Acquisitions and frames share the memory, so the pool may be destroyed before them. The
/// constructors throw `InputError` if the memory does not fit or a camera could not write to it.
class FlowSetPool {
 public:
  static constexpr std::size_t max_size = 4096;

  /// Allocates `count` flow sets, with a separate allocation for each flow. If a V4L2 driver
  /// cannot write into such memory, and `memory` is `automatic`, `registered` or `staged`, the pool
  /// is made of the driver's own buffers where that is possible.
  FlowSetPool(const Device& device, const FlowSetInfo& info, std::size_t count,
              Memory memory = Memory::automatic);

  /// Calls `allocate` for each flow of `count` flow sets.
  FlowSetPool(const FlowSetInfo& info, std::size_t count, const FlowAllocator& allocate);

  /// Takes over flow sets, which must all have one device and memory kind, and must not overlap.
  explicit FlowSetPool(std::vector<FlowSet> flow_sets);

  FlowSetPool(FlowSetPool&&) noexcept = default;
  FlowSetPool& operator=(FlowSetPool&&) noexcept = default;
  FlowSetPool(const FlowSetPool&) = delete;
  FlowSetPool& operator=(const FlowSetPool&) = delete;
  ~FlowSetPool() = default;

  /// Makes the pool fit `info`, after a change of size or format. If the pool fits already, nothing
  /// happens. Otherwise it allocates again in the way that it first did, so an allocator's captures
  /// must still be alive. Existing frames and acquisitions keep the old memory. A pool that has
  /// taken over its flow sets cannot grow, and throws `InputError`. A pool that is made of a
  /// driver's buffers is also made again if the driver has given those buffers up.
  void refit(const FlowSetInfo& info);

  /// Returns the number of flow sets.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] const FlowSet& at(std::size_t index) const;

  [[nodiscard]] const Device& device() const { return at(0).front().device(); }
  /// Returns the kind of memory that is really used, which is never `Memory::automatic`.
  [[nodiscard]] Memory memory() const { return at(0).front().memory(); }

 private:
  friend class Acquisition;

  [[nodiscard]] static FlowSetPool make(const Device& device, const FlowSetInfo& info,
                                        std::size_t count, Memory memory);

  std::shared_ptr<detail::PoolState> state_;
  std::function<FlowSetPool(const FlowSetInfo&)> rebuild_;
  bool has_source_memory_ = false;
};

}  // namespace cugrab
