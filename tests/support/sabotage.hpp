#pragma once

#include "cugrab/device.hpp"

namespace cugrab::test {

enum class Mistake {
  none,
  no_attach,
  no_attach_back,
  attach_to_wrong_stream,
  global_allocation,
  no_wait,      ///< Every synchronize and query says that the work has run.
  failed_wait,  ///< Every synchronize and query fails, as after a kernel's fault.
};

/// `device`, with one mistake slipped in beneath the library's own logic. This is how the tests
/// show that they would notice it.
[[nodiscard]] Device sabotaged(const Device& device, Mistake mistake);

/// `device`, claiming to have no concurrent managed access, so that the library makes a Jetson's
/// attach calls on a desktop GPU.
[[nodiscard]] Device without_concurrent_access(const Device& device);

}  // namespace cugrab::test
