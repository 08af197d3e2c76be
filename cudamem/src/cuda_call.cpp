#include "cugrab/internal/cuda_call.hpp"

#include <fmt/format.h>

#include "cugrab/error.hpp"
#include "cugrab/internal/backend.hpp"

namespace cugrab::detail {
namespace {

/// Whether the error breaks the CUDA context for good.
bool is_sticky(cudaError_t status) {
  return status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
         status == cudaErrorAssert ||
         (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
}

}  // namespace

void check_cuda(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch, perhaps the user's, would report it again.
  throw DeviceError(fmt::format(
      "{} failed: {} (CUDA error {}).{}", operation, cudaGetErrorString(status),
      static_cast<int>(status),
      is_sticky(status) ? " A kernel has faulted, and the GPU is unusable until the program "
                          "restarts; compute-sanitizer can find the fault."
                        : ""));
}

// A failure here shows in the call that follows, which can name itself.
CurrentDevice::CurrentDevice(int ordinal) noexcept {
  int current = -1;
  if (cudaGetDevice(&current) == cudaSuccess && current == ordinal) return;
  cudaSetDevice(ordinal);
  restore_ = current;
}

CurrentDevice::CurrentDevice(const Stream& stream) noexcept
    : CurrentDevice(stream.device().backend()->ordinal()) {}

CurrentDevice::~CurrentDevice() {
  if (restore_ >= 0) cudaSetDevice(restore_);
}

}  // namespace cugrab::detail
