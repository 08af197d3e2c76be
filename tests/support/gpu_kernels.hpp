#pragma once

#include <chrono>

#include "cugrab/stream.hpp"

namespace cugrab::test {

void launch_delay(NativeStream stream, std::chrono::nanoseconds time);

/// Leaves the GPU unusable for the rest of the process.
void launch_fault(NativeStream stream);

}  // namespace cugrab::test
