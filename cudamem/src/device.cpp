#include "cugrab/device.hpp"

#include <fmt/format.h>

#include <charconv>
#include <optional>

#include "backends.hpp"
#include "cugrab/error.hpp"

namespace cugrab {
namespace {

std::optional<int> cuda_ordinal(std::string_view name) {
  constexpr std::string_view prefix = "cuda:";
  if (name == "cuda") return 0;
  if (name.substr(0, prefix.size()) != prefix) return std::nullopt;
  int ordinal = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, ordinal);
  if (error != std::errc{} || stop != end || ordinal < 0) return std::nullopt;
  return ordinal;
}

}  // namespace

Device Device::open(std::string_view name) {
  if (name == "cpu") return Device(detail::make_cpu_backend(""));
  if (name == "auto") {
    try {
      return Device(detail::make_cuda_backend(0, "the first CUDA GPU"));
    } catch (const InputError& no_gpu) {
      return Device(detail::make_cpu_backend(no_gpu.what()));
    }
  }
  const std::optional<int> ordinal = cuda_ordinal(name);
  if (!ordinal) {
    throw InputError(
        fmt::format("there is no device '{}'. Choose from: auto, cpu, cuda, cuda:N.", name));
  }
  try {
    return Device(detail::make_cuda_backend(*ordinal, ""));
  } catch (const InputError& no_gpu) {
    throw InputError(fmt::format("cannot use device '{}': {}. Device 'cpu' works without a GPU.",
                                 name, no_gpu.what()));
  }
}

const DeviceInfo& Device::info() const noexcept { return backend_->info(); }

Memory Device::resolve(Memory memory) const {
  if (!backend_->has_memory_kinds()) return Memory::host;
  if (memory == Memory::host) {
    throw InputError(fmt::format(
        "{} cannot reach 'host' memory. Use 'registered' or 'auto' memory, or device 'cpu'.",
        info().id));
  }
  if (memory != Memory::automatic) return memory;
  return info().integrated ? Memory::mapped : Memory::staged;
}

void Device::make_current() const { backend_->make_current(); }

}  // namespace cugrab
