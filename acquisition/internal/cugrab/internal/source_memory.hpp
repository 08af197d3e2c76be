#pragma once

#include <cstddef>
#include <vector>

#include "cugrab/flow_set_pool.hpp"
#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

/// Offers a driver's own buffers as a pool's memory. It is safe from any thread.
class SourceMemory : Immovable {
 public:
  virtual ~SourceMemory() = default;

  /// Returns `count` flow sets of the driver's buffers. The result is empty if the pool should
  /// allocate `memory`, as it should if the driver can write into that kind. Buffers that
  /// were lent before stay valid, but the driver no longer fills them.
  [[nodiscard]] virtual std::vector<FlowSet> lend(const Device& device, std::size_t count,
                                                  Memory memory) = 0;
  /// Tells whether the driver still fills a buffer that it has lent.
  [[nodiscard]] virtual bool fills(const Buffer& buffer) const = 0;
};

}  // namespace cugrab::detail
