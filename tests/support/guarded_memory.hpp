#pragma once

#include <atomic>
#include <cstddef>

#include "cugrab/internal/immovable.hpp"

namespace cugrab::test {

/// One mapping of some pages, which can be put out of bounds.
class GuardedView : detail::Immovable {
 public:
  GuardedView(int descriptor, std::size_t size);
  ~GuardedView();

  [[nodiscard]] void* data() const noexcept { return data_; }

  /// From now on a touch prints `breach`, which must be a literal, and aborts. Null allows
  /// touching.
  void forbid(const char* breach);

  /// The breach that touching `address` would be, if it lies in this view.
  [[nodiscard]] const char* breach_at(const void* address) const noexcept;

 private:
  void* data_;
  std::size_t size_;
  std::atomic<const char*> breach_{nullptr};
};

/// Zeroed pages, mapped twice.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t size);

  GuardedView host;
  GuardedView device;

 private:
  GuardedMemory(int descriptor, std::size_t size);
};

}  // namespace cugrab::test
