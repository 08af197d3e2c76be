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
}

/// One memory region of a frame.
struct FlowInfo {
  std::size_t size_bytes = 0;
  std::size_t alignment_bytes = 1;
};

/// The regions that a camera needs for one frame.
struct FlowSetInfo {
  std::vector<FlowInfo> flows;
};

/// The memory for one frame: a buffer for each flow.
using FlowSet = std::vector<Buffer>;

/// Makes one flow's buffer, usually by passing memory of its own to `Buffer::adopt`.
using FlowAllocator = std::function<Buffer(const FlowInfo&)>;

/// The memory that a camera writes its frames into. It serves one acquisition at a time.
///
/// Acquisitions and frames share the memory, so the pool may be destroyed before them. The
/// constructors throw `InputError` if the memory does not fit or a camera could not write it.
class FlowSetPool {
 public:
  static constexpr std::size_t max_size = 4096;

  /// Allocates `count` flow sets, each flow separately.
  FlowSetPool(const Device& device, const FlowSetInfo& info, std::size_t count,
              Memory memory = Memory::automatic);

  /// Calls `allocate` for each flow of `count` flow sets.
  FlowSetPool(const FlowSetInfo& info, std::size_t count, const FlowAllocator& allocate);

  /// Takes over flow sets, which must all be of one device and memory kind, and not overlap.
  explicit FlowSetPool(std::vector<FlowSet> flow_sets);

  FlowSetPool(FlowSetPool&&) noexcept = default;
  FlowSetPool& operator=(FlowSetPool&&) noexcept = default;
  FlowSetPool(const FlowSetPool&) = delete;
  FlowSetPool& operator=(const FlowSetPool&) = delete;
  ~FlowSetPool() = default;

  /// Makes the pool fit `info`, after a change of size or format. If it does already, nothing
  /// happens. Otherwise it allocates anew in the way that it first did, so an allocator's captures
  /// must still be alive. Frames and acquisitions keep the old memory. A pool of memory that was
  /// handed over cannot grow, and throws `InputError`.
  void refit(const FlowSetInfo& info);

  /// The number of flow sets.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] const FlowSet& at(std::size_t index) const;

  [[nodiscard]] const Device& device() const { return at(0).front().device(); }
  /// The kind really used.
  [[nodiscard]] Memory memory() const { return at(0).front().memory(); }

 private:
  friend class Acquisition;

  std::shared_ptr<detail::PoolState> state_;
  std::function<FlowSetPool(const FlowSetInfo&)> rebuild_;
};

}  // namespace cugrab
