#include <cuda_runtime_api.h>
#include <nppi.h>

#include "modules.hpp"
#include "npp_context.hpp"

using cugrab::app::benchmarks::context_for;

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

NppStreamContext cugrab::app::benchmarks::context_for(NativeStream stream) {
  static NppStreamContext context = describe_current_gpu();
  context.hStream = stream;
  return context;
}

int cugrab_npp_sobel(const std::uint8_t* in, std::int16_t* out, int width, int height,
                     cugrab::NativeStream stream) {
  const NppiSize size{width, height};
  return nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
      in, width, size, {0, 0}, nullptr, 0, nullptr, 0, out, 2 * width, nullptr, 0, size,
      NPP_MASK_SIZE_3_X_3, nppiNormL1, NPP_BORDER_REPLICATE, context_for(stream));
}

int cugrab_npp_call(cugrab::app::benchmarks::NppCall call,
                    const cugrab::app::benchmarks::NppJob& job) {
  using Call = cugrab::app::benchmarks::NppCall;
  const NppStreamContext context = context_for(job.stream);
  const int w = job.size.width;
  const NppiSize size{w, job.size.height};
  const NppiRect all{0, 0, w, size.height};
  const NppiSize small{job.out_size.width, job.out_size.height};
  const auto* map = static_cast<const float*>(job.map);
  const float twist[3][4] = {{1.6F, -0.4F, -0.2F}, {-0.3F, 1.5F, -0.2F}, {-0.1F, -0.5F, 1.6F}};

  switch (call) {
    case Call::sobel:
      return cugrab_npp_sobel(job.in, reinterpret_cast<std::int16_t*>(job.out), w, size.height,
                              job.stream);
    case Call::demosaic:
      return nppiCFAToRGB_8u_C1C3R_Ctx(job.in, w, size, all, job.out, 3 * w, NPPI_BAYER_RGGB,
                                       NPPI_INTER_UNDEFINED, context);
    case Call::gray: return nppiRGBToGray_8u_C3C1R_Ctx(job.in, 3 * w, job.out, w, size, context);
    case Call::yuv:
      return nppiYUV422ToRGB_8u_C2C3R_Ctx(job.in, 2 * w, job.out, 3 * w, size, context);
    case Call::flip:
      return nppiMirror_8u_C1R_Ctx(job.in, w, job.out, w, size, NPP_VERTICAL_AXIS, context);
    case Call::bilinear:
    case Call::area:
      return nppiResize_8u_C1R_Ctx(
          job.in, w, size, all, job.out, small.width, small, {0, 0, small.width, small.height},
          call == Call::area ? NPPI_INTER_SUPER : NPPI_INTER_LINEAR, context);
    case Call::box:
      return nppiFilterBoxBorder_8u_C1R_Ctx(job.in, w, size, {0, 0}, job.out, w, size, {5, 5},
                                            {2, 2}, NPP_BORDER_REPLICATE, context);
    case Call::gaussian:
      return nppiFilterGaussBorder_8u_C1R_Ctx(job.in, w, size, {0, 0}, job.out, w, size,
                                              NPP_MASK_SIZE_5_X_5, NPP_BORDER_REPLICATE, context);
    case Call::threshold:
      return nppiCompareC_8u_C1R_Ctx(job.in, w, 100, job.out, w, size, NPP_CMP_GREATER, context);
    case Call::matrix:
      return nppiColorTwist32f_8u_C3R_Ctx(job.in, 3 * w, job.out, 3 * w, size, twist, context);
    case Call::gamma: return nppiGammaFwd_8u_C3R_Ctx(job.in, 3 * w, job.out, 3 * w, size, context);
    case Call::remap:
      return nppiRemap_8u_C1R_Ctx(job.in, size, w, all, map, 4 * w,
                                  map + std::ptrdiff_t{w} * size.height, 4 * w, job.out, w, size,
                                  NPPI_INTER_LINEAR, context);
    case Call::histogram:
      return nppiHistogramEven_8u_C1R_Ctx(job.in, w, size, reinterpret_cast<Npp32s*>(job.out), 257,
                                          0, 256, job.out + 4096, context);
  }
  return NPP_BAD_ARGUMENT_ERROR;
}

int cugrab_npp_tensor(const cugrab::app::benchmarks::NppTensorJob& job) {
  const NppStreamContext context = context_for(job.stream);
  const NppiSize size{job.size.width, job.size.height};
  const NppiRect all{0, 0, size.width, size.height};
  const NppiSize out{job.out_size.width, job.out_size.height};
  const NppiSize picture{job.picture.width, job.picture.height};
  const std::ptrdiff_t margin = 3 * (std::ptrdiff_t{job.picture.y} * out.width + job.picture.x);
  const std::ptrdiff_t plane = std::ptrdiff_t{out.width} * out.height;
  float* const planes[3] = {job.tensor, job.tensor + plane, job.tensor + 2 * plane};
  const float scales[3] = {1 / 255.0F, 1 / 255.0F, 1 / 255.0F};
  const NppStatus statuses[] = {
      nppiCFAToRGB_8u_C1C3R_Ctx(job.in, size.width, size, all, job.rgb, 3 * size.width,
                                NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, context),
      nppiResize_8u_C3R_Ctx(job.rgb, 3 * size.width, size, all, job.small + margin, 3 * out.width,
                            picture, {0, 0, picture.width, picture.height}, NPPI_INTER_LINEAR,
                            context),
      nppiConvert_8u32f_C3R_Ctx(job.small, 3 * out.width, job.interleaved, 12 * out.width, out,
                                context),
      nppiMulC_32f_C3IR_Ctx(scales, job.interleaved, 12 * out.width, out, context),
      nppiCopy_32f_C3P3R_Ctx(job.interleaved, 12 * out.width, planes, 4 * out.width, out, context)};
  for (const NppStatus status : statuses) {
    if (status != NPP_SUCCESS) return status;
  }
  return NPP_SUCCESS;
}
