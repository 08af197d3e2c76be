#pragma once

#include <nppdefs.h>

#include "cugrab/stream.hpp"

namespace cugrab::app::benchmarks {

/// Describes a stream of the current GPU to NPP.
[[nodiscard]] NppStreamContext context_for(NativeStream stream);

}  // namespace cugrab::app::benchmarks
