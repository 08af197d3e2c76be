#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>

namespace cugrab::detail {

/// A small callable held by value, so that enqueueing it allocates nothing. It must not throw.
class HostTask {
 public:
  HostTask() = default;

  template <class Work, class = std::enable_if_t<!std::is_same_v<Work, HostTask>>>
  HostTask(Work work) : run_([](const void* self) { (*static_cast<const Work*>(self))(); }) {
    static_assert(sizeof(Work) <= capacity && alignof(Work) <= alignof(std::max_align_t));
    static_assert(std::is_trivially_copyable_v<Work>, "capture pointers and plain values only");
    new (storage_.data()) Work(work);
  }

  void operator()() const noexcept {
    if (run_ != nullptr) run_(storage_.data());
  }

 private:
  static constexpr std::size_t capacity = 352;

  alignas(std::max_align_t) std::array<std::byte, capacity> storage_{};
  void (*run_)(const void*) = nullptr;
};

}  // namespace cugrab::detail
