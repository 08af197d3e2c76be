#pragma once

#include <cuda_runtime_api.h>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/stream.hpp"

namespace cugrab::detail {

/// Throws `DeviceError`, naming `operation`, unless `status` is success.
void check_cuda(cudaError_t status, const char* operation);

/// Makes a GPU current for a scope, and leaves the caller's choice as it was.
class CurrentDevice : Immovable {
 public:
  explicit CurrentDevice(int ordinal) noexcept;
  explicit CurrentDevice(const Stream& stream) noexcept;
  ~CurrentDevice();

 private:
  int restore_ = -1;
};

}  // namespace cugrab::detail
