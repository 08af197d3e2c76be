#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "cugrab/acquisition.hpp"

namespace cugrab::python {

/// An acquisition with a pool of its own. Its events wait for the consumer's thread, so that no
/// other ever needs the GIL.
struct Acquiring {
  struct Events {
    std::mutex mutex;
    std::vector<CameraEvent> waiting;
  };

  /// Null once it is closed. Copy it before letting the GIL go.
  std::shared_ptr<Acquisition> acquisition;
  std::shared_ptr<Events> events;
  Memory memory;
  Statistics final_counts{};
};

}  // namespace cugrab::python
