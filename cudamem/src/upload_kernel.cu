#include "upload_kernel.hpp"

namespace cugrab::detail {
namespace {

__global__ void upload_kernel(const char* from, char* to, std::size_t size) {
  const std::size_t at = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * sizeof(uint4);
  if (at + sizeof(uint4) <= size) {
    *reinterpret_cast<uint4*>(to + at) = *reinterpret_cast<const uint4*>(from + at);
  } else {
    for (std::size_t i = at; i < size; ++i) to[i] = from[i];
  }
}

}  // namespace

cudaError_t launch_upload_kernel(const void* from, void* to, std::size_t size,
                                 cudaStream_t stream) {
  constexpr unsigned threads = 256;
  constexpr std::size_t block_bytes = threads * sizeof(uint4);
  const auto blocks = static_cast<unsigned>((size + block_bytes - 1) / block_bytes);
  upload_kernel<<<blocks, threads, 0, stream>>>(static_cast<const char*>(from),
                                                static_cast<char*>(to), size);
  return cudaGetLastError();
}

cudaError_t probe_upload_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, upload_kernel);
}

}  // namespace cugrab::detail
