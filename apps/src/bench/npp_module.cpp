#include <cuda_runtime_api.h>
#include <nppi_filtering_functions.h>

#include "modules.hpp"

namespace {

NppStreamContext describe_current_gpu() {
  NppStreamContext context{};
  cudaDeviceProp gpu{};
  cudaGetDevice(&context.nCudaDeviceId);
  cudaGetDeviceProperties(&gpu, context.nCudaDeviceId);
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

}  // namespace

int cugrab_npp_sobel(const std::uint8_t* in, std::int16_t* out, int width, int height,
                     cugrab::NativeStream stream) {
  static NppStreamContext context = describe_current_gpu();
  context.hStream = stream;
  const NppiSize size{width, height};
  return nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
      in, width, size, {0, 0}, nullptr, 0, nullptr, 0, out, 2 * width, nullptr, 0, size,
      NPP_MASK_SIZE_3_X_3, nppiNormL1, NPP_BORDER_REPLICATE, context);
}
