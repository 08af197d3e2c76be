#pragma once

#include <atomic>
#include <cstdint>

// These count the calls of operator new. They replace that operator, so cugrab-tests does not link
// them.
namespace cugrab::test {

[[nodiscard]] std::atomic<std::uint64_t>& allocations();
[[nodiscard]] std::uint64_t& allocations_on_this_thread();

}  // namespace cugrab::test
