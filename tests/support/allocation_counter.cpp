#include "allocation_counter.hpp"

#include <cstdlib>
#include <new>

namespace cugrab::test {

std::atomic<std::uint64_t>& allocations() {
  static std::atomic<std::uint64_t> count{0};
  return count;
}

std::uint64_t& allocations_on_this_thread() {
  thread_local std::uint64_t count = 0;
  return count;
}

}  // namespace cugrab::test

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++cugrab::test::allocations();
  ++cugrab::test::allocations_on_this_thread();
  return std::malloc(size == 0 ? 1 : size);
}

void* operator new(std::size_t size) {
  if (void* data = operator new(size, std::nothrow)) return data;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, std::size_t /*size*/) noexcept { operator delete(data); }

// AddressSanitizer has array forms of its own, which would neither be counted nor match the above.
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new[](std::size_t size, const std::nothrow_t& tag) noexcept {
  return operator new(size, tag);
}
void operator delete[](void* data) noexcept { operator delete(data); }
void operator delete[](void* data, std::size_t /*size*/) noexcept { operator delete(data); }
