#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "cugrab/memory.hpp"

namespace cugrab {

namespace detail {
class Backend;
}

struct DeviceInfo {
  std::string id;      ///< "cpu" or "cuda:N".
  std::string name;    ///< The GPU's model, or "CPU".
  std::string reason;  ///< Why "auto" chose this device; empty if it was asked for by name.
  bool is_gpu = false;
  bool integrated = false;                 ///< The GPU shares the CPU's memory, as on a Jetson.
  bool concurrent_managed_access = false;  ///< Both may touch managed memory at the same time.
};

/// A CUDA GPU, or the CPU standing in for one. Copies share the device, and whatever is made on it
/// keeps it alive. Safe to use from any thread.
class Device {
 public:
  /// Opens "cpu", "cuda", "cuda:N" or "auto", which is the first GPU if one is usable and else the
  /// CPU. Throws `InputError` if a GPU was asked for and cannot be used.
  [[nodiscard]] static Device open(std::string_view name = "auto");

  [[nodiscard]] const DeviceInfo& info() const noexcept;
  [[nodiscard]] bool is_gpu() const noexcept { return info().is_gpu; }

  /// The kind that this device really uses when asked for `memory`. The CPU serves every kind with
  /// `Memory::host`. Throws `InputError` for `Memory::host` on a GPU.
  [[nodiscard]] Memory resolve(Memory memory) const;

  /// Makes this the calling thread's CUDA device, for your own allocations and launches. cugrab's
  /// calls neither need this nor change it. Does nothing on the CPU.
  void make_current() const;

  friend bool operator==(const Device& a, const Device& b) noexcept {
    return a.backend_ == b.backend_ || a.info().id == b.info().id;
  }
  friend bool operator!=(const Device& a, const Device& b) noexcept { return !(a == b); }

  // Internal.
  explicit Device(std::shared_ptr<detail::Backend> backend) : backend_(std::move(backend)) {}
  [[nodiscard]] const std::shared_ptr<detail::Backend>& backend() const noexcept {
    return backend_;
  }

 private:
  std::shared_ptr<detail::Backend> backend_;
};

}  // namespace cugrab
